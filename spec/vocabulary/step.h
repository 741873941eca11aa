// A step is one indivisible event of a run. docs/steps.md gives the meaning of each.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "tidemark/spec/vocabulary/names.h"
#include "tidemark/spec/vocabulary/types.h"

namespace tidemark {

enum class StepKind : std::uint8_t {
  // Clients.
  produce,
  produce_timeout,
  consume,
  latest_offset,
  // Replication.
  fetch_send,
  fetch_serve,
  fetch_receive,
  fetch_drop,
  fetch_late,
  fetch_reread,
  // ISR changes.
  tick,
  check_lag,
  alter_serve,
  alter_receive,
  alter_drop,
  alter_late,
  // The controller.
  metadata,
  register_broker,
  unfence,
  fence,
  controlled_shutdown,
  elect_preferred,
  elect_unclean,
  reassign,
  cancel_reassign,
  assign_directory,
  // Storage.
  flush,
  checkpoint,
  roll,
  retention,
  delete_records,
  // Processes.
  restart,
  clean_stop,
  crash,
  power_loss,
  disk_loss,
  // These only change what the harness schedules. No target sees them.
  pause,
  resume,
  isolate,
  reconnect,
  settle,
};
std::span<const Name> names_of(StepKind);

using StepKinds = SmallSet<StepKind, std::uint64_t>;
inline constexpr int step_kind_count = static_cast<int>(StepKind::settle) + 1;
inline constexpr StepKinds every_step_kind = StepKinds::first(step_kind_count);
inline constexpr StepKinds target_step_kinds = StepKinds::first(static_cast<int>(StepKind::pause));

enum class Acks : std::uint8_t { none, leader, all };
std::span<const Name> names_of(Acks);

// An amount that stands for "as many as there are".
inline constexpr std::int32_t unlimited = std::numeric_limits<std::int32_t>::max();
inline constexpr int batch_records_max = 4;
// Targets with real logs pad every batch to this size, so that byte limits count whole batches.
inline constexpr int batch_bytes = 160;

struct Step {
  StepKind kind = StepKind::tick;
  Acks acks = Acks::all;  // produce
  ReplicaList replicas;   // reassign: the target assignment; settle: the brokers left down
  BrokerId broker = no_broker;
  // Fetch steps: the broker fetched from. A trace may leave it open; targets always get one.
  BrokerId source = no_broker;
  std::int32_t amount = 0;      // see StepShape
  std::int32_t torn_bytes = 0;  // power-loss: how much of the first lost batch reaches the disk
  WriteId write = 0;            // produce: filled in by the runner

  bool operator==(const Step&) const = default;
};

using Schedule = std::vector<Step>;

// Which arguments a kind of step takes.
struct StepShape {
  bool has_broker = true;
  bool has_source = false;
  std::string_view amount_name;  // empty if it takes no amount
  std::int32_t amount_default = 0;
  std::int32_t amount_least = 0;
  std::int32_t amount_most = unlimited;
};
const StepShape& shape_of(StepKind kind);

// A step with every argument at its default.
Step make_step(StepKind kind, BrokerId broker = no_broker);

// As a line of a trace, without arguments that are at their default.
std::string to_text(const Step& step);

}  // namespace tidemark
