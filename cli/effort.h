// The flags of the commands that answer by many small searches.
#pragma once

#include "tidemark/analysis/hunt.h"
#include "tidemark/cli/flags.h"

namespace tidemark::cli {

inline constexpr FlagSet effort_flags{Flag::seed,  Flag::runs, Flag::time,
                                      Flag::steps, Flag::jobs, Flag::out};

// Unlike `check`, these commands give the same answer every time unless --seed says otherwise.
Effort read_effort(const Flags& flags);

}  // namespace tidemark::cli
