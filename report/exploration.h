// The result of an exhaustive search, for a terminal and for scripts.
#pragma once

#include "tidemark/properties/explore/explore.h"
#include "tidemark/report/text.h"

namespace tidemark::report {

std::string exploration_text(const Exploration& exploration, const ExplorationResult& result,
                             const TextStyle& style);
std::string exploration_json(const Exploration& exploration, const ExplorationResult& result);

}  // namespace tidemark::report
