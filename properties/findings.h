// Collects the promises that one step breaks, and keeps the one to report.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "tidemark/properties/violation.h"

namespace tidemark {

// These hold only while the run keeps its assumptions.
inline constexpr Properties conditional_properties{
    Property::acked_durable, Property::candidate_completeness, Property::committed_stable,
    Property::latest_monotonic, Property::every_ack_durable};

struct Findings {
  Properties wanted;
  bool excusing = false;  // the run has broken an assumption
  std::optional<Violation> violation;
  std::optional<Violation> excused;

  struct Place {
    BrokerId broker = no_broker;
    Offset offset = unknown;
  };

  bool wants(Property property) const { return wanted.contains(property); }

  template <typename... Values>
  void report(Property property, Place place, fmt::format_string<Values...> message,
              Values&&... values) {
    if (wants(property)) {
      add({property, fmt::format(message, std::forward<Values>(values)...), place.broker,
           place.offset});
    }
  }

  void add(Violation found);
};

}  // namespace tidemark
