#include "tidemark/spec/vocabulary/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "tidemark/spec/vocabulary/names.h"

namespace tidemark {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string with_case(std::string_view text, char from, char to) {
  std::string changed(text);
  for (char& letter : changed) {
    if (letter >= from && letter <= from + ('z' - 'a')) {
      letter = static_cast<char>(letter - from + to);
    }
  }
  return changed;
}

bool is_utf8(std::string_view text) {
  static constexpr std::array<unsigned, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size();) {
    const auto first = static_cast<unsigned char>(text[at++]);
    const int length = std::countl_one(first);
    if (length == 0) continue;
    if (length == 1 || length > 4) return false;
    unsigned code = first & (0x7FU >> length);
    for (int index = 1; index < length; ++index, ++at) {
      if (at == text.size() || (text[at] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3FU);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < least_of_length[length] || code > 0x10FFFF || surrogate) return false;
  }
  return true;
}

std::string from_latin1(std::string_view text) {
  std::string converted;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code >= 0x80) converted += static_cast<char>(0xC0 | code >> 6);
    converted += static_cast<char>(code & (code >= 0x80 ? 0xBF : 0xFF));
  }
  return converted;
}

bool is_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
  // Without a byte order mark, every other byte of ASCII text is zero.
  return text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0] == 0) == (text[2] == 0) &&
         (text[1] == 0) == (text[3] == 0);
}

}  // namespace

std::string lower_case(std::string_view text) { return with_case(text, 'A', 'a'); }
std::string upper_case(std::string_view text) { return with_case(text, 'a', 'A'); }

std::string_view trimmed(std::string_view text) {
  const auto blank = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

LineReader::LineReader(std::string_view text, std::string_view file_name) : rest_(text) {
  if (is_utf16(text)) {
    throw InputError(at_line(file_name, 1, "the file is UTF-16; save it as UTF-8"));
  }
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    const auto line = static_cast<int>(std::ranges::count(text.substr(0, zero), '\n')) + 1;
    throw InputError(at_line(file_name, line, "the file has a zero byte; give a text file"));
  }
}

std::optional<std::string> LineReader::next() {
  // Files that were joined have a mark at the start of each part.
  while (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
  if (rest_.empty()) return std::nullopt;
  const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
  rest_.remove_prefix(line.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
  ++number_;
  return is_utf8(line) ? std::string(line) : from_latin1(line);
}

std::string at_line(std::string_view file_name, int line, std::string_view message) {
  return fmt::format("{}:{}: {}", file_name, line, message);
}

}  // namespace tidemark
