#include "tidemark/properties/findings.h"

namespace tidemark {

void Findings::add(Violation found) {
  if (excusing && conditional_properties.contains(found.property)) {
    // After one loss the history no longer tells right from wrong for any of them.
    wanted = wanted - conditional_properties;
    excused = std::move(found);
  } else if (!violation || found.property < violation->property) {
    violation = std::move(found);
  }
}

}  // namespace tidemark
