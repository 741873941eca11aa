// Turns the program's arguments into a command and its flags.
#pragma once

#include <optional>

#include "tidemark/cli/commands.h"

namespace tidemark::cli {

struct Invocation {
  const Command* command = nullptr;
  Flags flags;
};

// Returns nothing if it has printed help or the version instead. Throws InputError.
std::optional<Invocation> parse_command_line(int argc, const char* const* argv);

}  // namespace tidemark::cli
