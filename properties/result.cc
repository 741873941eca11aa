#include "tidemark/properties/result.h"

namespace tidemark {

std::span<const Name> names_of(Verdict) {
  static constexpr std::array<Name, 3> all{{{"pass"}, {"violation"}, {"inconclusive"}}};
  return all;
}

int exit_status(Verdict verdict) {
  return verdict == Verdict::inconclusive ? 3 : static_cast<int>(verdict);
}

Tally& Tally::operator+=(const Tally& other) {
  runs += other.runs;
  steps += other.steps;
  steps_under_assumptions += other.steps_under_assumptions;
  steps_refined += other.steps_refined;
  excused += other.excused;
  return *this;
}

}  // namespace tidemark
