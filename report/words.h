// The words and numbers that every kind of report shares.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark::report {

std::string_view version();

// Valid UTF-8 that is safe in a terminal and in XML. Bytes that are not UTF-8, and control
// characters other than newline and tab, are written as \xNN.
std::string printable(std::string_view text);

// Text for an element or a quoted attribute of XML or HTML.
std::string markup_escaped(std::string_view text);

// One word of a shell command, quoted only if it has to be.
std::string shell_quoted(std::string_view word);

std::string grouped(std::uint64_t number);                         // 1,234,567
std::string counted(std::uint64_t number, std::string_view noun);  // 1 run, 1,200 runs
std::string joined(const std::vector<std::string>& items, std::string_view separator);

// Breaks at blanks, so a word longer than `width` stays whole. Newlines are kept.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

// Of UTF-8 text, in code points.
std::size_t width_of(std::string_view text);

}  // namespace tidemark::report
