// The Informal Trace Format (Apalache's ADR-015), which the tools around Quint and Apalache read.
#pragma once

#include "tidemark/properties/result.h"

namespace tidemark::report {

// The start and the state after each step. docs/reports.md lists the variables.
std::string playback_itf(const Playback& playback);

}  // namespace tidemark::report
