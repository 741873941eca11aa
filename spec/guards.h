// Which of the model's rules the specification can express, and how.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {
struct Rules;
}

namespace tidemark::spec {

// The rules that the specification can leave out. With all of them, it is the hardened protocol.
struct Guards {
  bool join_needs_epoch_start = true;
  bool join_needs_high_watermark = true;
  bool maximal_isr = true;
  bool leader_checks_epoch = true;
  bool follower_checks_epoch = true;
  bool controller_checks_partition_epoch = true;
  bool controller_checks_broker_epoch = true;
  bool leader_checks_broker_epoch = true;
  bool refusal_is_final = true;
  bool repeated_metadata_is_ignored = true;
  bool new_epoch_resets_progress = true;
  bool truncation_by_epoch = true;
  bool clean_elections = true;

  bool operator==(const Guards&) const = default;
};

struct Variant {
  Guards guards;
  // Changes from `hardened`, as ID=VALUE, of which the specification knows nothing. If there are
  // any, a proof about `guards` says nothing about the rules.
  std::vector<std::string> inexpressible;
};

Variant variant_of(const Rules& rules, bool unclean_elections);

// The changes, as ID=VALUE, that take a guard away.
std::vector<std::string_view> guard_changes();
// Those that only choose among behaviours that the specification allows anyway.
std::span<const std::string_view> free_changes();

}  // namespace tidemark::spec
