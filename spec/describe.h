#pragma once

#include <string>
#include <vector>

#include "tidemark/spec/concrete.h"
#include "tidemark/spec/state.h"

namespace tidemark::spec {

// One line each for the controller, every broker, every message and the committed log.
// Broker 0 is written b1, as in traces.
std::vector<std::string> describe(const State<Concrete>& state);

// An argument of a step, as "b2", "true" or "3".
std::string value_text(Kind kind, int value);
// A mask of brokers, as "b1,b3" or "none".
std::string brokers_text(int mask);

}  // namespace tidemark::spec
