// The names of what is checked, what is assumed and what may go wrong. properties/ gives them
// meaning.
#pragma once

#include "tidemark/spec/vocabulary/names.h"
#include "tidemark/spec/vocabulary/types.h"

namespace tidemark {

// When one step breaks several, the first in this order is the one reported.
enum class Property : std::uint8_t {
  target_survives,
  lock_step,
  acked_durable,
  offset_order,
  one_leader_per_epoch,
  controller_shape,
  leader_append_only,
  log_matching,
  candidate_completeness,
  committed_stable,
  quorum_superset,
  min_copies,
  acked_min_copies,
  latest_monotonic,
  every_ack_durable,
  leader_elected,
  logs_converge,
  isr_rejoin,
  laggard_evicted,
  hw_progress,
  produce_answered,
  reassignment_ends,
  hw_not_stalled,
  isr_stable,
  refines_spec,
};
std::span<const Name> names_of(Property);

using Properties = SmallSet<Property, std::uint32_t>;
inline constexpr Properties every_property =
    Properties::first(static_cast<int>(Property::refines_spec) + 1);
// Kafka does not promise every-ack-durable.
inline constexpr Properties default_properties =
    every_property.without(Property::every_ack_durable);

enum class Assumption : std::uint8_t {
  clean_elections,
  durable_storage,
  restart_budget,
  no_forced_election
};
std::span<const Name> names_of(Assumption);

using Assumptions = SmallSet<Assumption, std::uint8_t>;
inline constexpr Assumptions default_assumptions{Assumption::clean_elections,
                                                 Assumption::durable_storage};

enum class Fault : std::uint8_t {
  crash,
  power_loss,
  disk_loss,
  clean_stop,
  pause,
  network,
  fence,
  preferred_election,
  unclean_election,
  reassign,
  retention,
};
std::span<const Name> names_of(Fault);

inline constexpr int fault_count = static_cast<int>(Fault::retention) + 1;

// How many times a run may have each fault.
class FaultLimits {
 public:
  static FaultLimits none() { return {}; }
  static FaultLimits all();
  // "crash,power-loss:2" or "none". Throws InputError.
  static FaultLimits parse(std::string_view list);

  std::int32_t& operator[](Fault fault) { return limits_[static_cast<std::size_t>(fault)]; }
  std::int32_t operator[](Fault fault) const { return limits_[static_cast<std::size_t>(fault)]; }
  bool operator==(const FaultLimits&) const = default;

 private:
  std::array<std::int32_t, fault_count> limits_{};
};

// As FaultLimits::parse takes it.
std::string to_text(const FaultLimits& limits);

}  // namespace tidemark
