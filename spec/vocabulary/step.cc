#include "tidemark/spec/vocabulary/step.h"

#include <fmt/core.h>

#include <array>

namespace tidemark {
namespace {

constexpr std::array<Name, step_kind_count> step_names{{
    {"produce", "A producer writes one batch to the broker"},
    {"produce-timeout", "The broker's oldest waiting write times out"},
    {"consume", "A consumer reads from the broker"},
    {"latest-offset", "A client asks the broker for the latest offset"},
    {"fetch-send", "The follower sends its next request"},
    {"fetch-serve", "The follower's request is served"},
    {"fetch-receive", "The follower handles the reply"},
    {"fetch-drop", "The follower's request or its reply is lost"},
    {"fetch-late", "A request that the follower gave up on is served after all"},
    {"fetch-reread", "The bytes of a reply are read from the log only now"},
    {"tick", "Time passes"},
    {"check-lag", "The leader's lag timer fires"},
    {"alter-serve", "The controller decides the broker's AlterPartition request"},
    {"alter-receive", "The broker handles the AlterPartition reply"},
    {"alter-drop", "The AlterPartition request or its reply is lost, and it is sent again"},
    {"alter-late", "An AlterPartition copy that the broker gave up on arrives after all"},
    {"metadata", "The broker applies the controller's metadata"},
    {"register", "The restarted broker registers and catches up on metadata"},
    {"unfence", "The controller unfences the broker"},
    {"fence", "The controller fences the broker"},
    {"controlled-shutdown", "The broker asks the controller to let it stop"},
    {"elect-preferred", "An operator asks for the preferred leader"},
    {"elect-unclean", "An operator forces an unclean election"},
    {"reassign", "An operator moves the partition to other replicas"},
    {"cancel-reassign", "An operator cancels the reassignment"},
    {"assign-directory", "The broker reports the directory that holds its replica"},
    {"flush", "The broker syncs its log"},
    {"checkpoint", "The broker stores its high watermark and log start offset"},
    {"roll", "The broker starts a new segment"},
    {"retention", "Every segment of the broker's log expires"},
    {"delete-records", "A client raises the log start offset"},
    {"restart", "The broker's process starts and loads its log"},
    {"clean-stop", "The broker syncs everything and stops"},
    {"crash", "The broker's process dies"},
    {"power-loss", "The broker's machine loses power, and unflushed records"},
    {"disk-loss", "The broker stops and loses its disk"},
    {"pause", "The broker freezes, as in a long garbage collection"},
    {"resume", "The paused broker runs again"},
    {"isolate", "The broker is cut off from the controller and the other brokers"},
    {"reconnect", "The isolated broker is reachable again"},
    {"settle", "Faults and writes stop, and the cluster must recover"},
}};

constexpr std::array<Name, 3> acks_names{{
    {"0", "No reply"},
    {"1", "A reply once the leader has appended"},
    {"all", "A reply once the batch is committed"},
}};

constexpr StepShape describe(StepKind kind) {
  using enum StepKind;
  switch (kind) {
    case produce:
      return {.amount_name = "records",
              .amount_default = 1,
              .amount_least = 1,
              .amount_most = batch_records_max};
    case consume:
    case delete_records:
      return {.amount_name = "offset"};
    case fetch_serve:
      return {.has_source = true, .amount_name = "batches", .amount_default = unlimited};
    case fetch_receive:
    case fetch_drop:
    case fetch_reread:
      return {.has_source = true};
    case tick:
      return {.has_broker = false, .amount_name = "ms", .amount_default = 1, .amount_least = 1};
    case metadata:
      return {.amount_name = "entries", .amount_default = unlimited, .amount_least = 1};
    case power_loss:
      return {.amount_name = "keep"};
    case elect_preferred:
    case elect_unclean:
    case reassign:
    case cancel_reassign:
    case settle:
      return {.has_broker = false};
    default:
      return {};
  }
}

constexpr std::array<StepShape, step_kind_count> shapes = [] {
  std::array<StepShape, step_kind_count> all;
  for (const StepKind kind : every_step_kind) all[static_cast<std::size_t>(kind)] = describe(kind);
  return all;
}();

std::string broker_list(const ReplicaList& brokers, char separator) {
  std::string text;
  for (const BrokerId id : brokers) {
    if (!text.empty()) text += separator;
    text += fmt::format("b{}", id);
  }
  return text;
}

}  // namespace

std::span<const Name> names_of(StepKind) { return step_names; }
std::span<const Name> names_of(Acks) { return acks_names; }

const StepShape& shape_of(StepKind kind) { return shapes[static_cast<std::size_t>(kind)]; }

Step make_step(StepKind kind, BrokerId broker) {
  return {.kind = kind, .broker = broker, .amount = shape_of(kind).amount_default};
}

std::string to_text(const Step& step) {
  const StepShape& shape = shape_of(step.kind);
  std::string text(name(step.kind));
  if (shape.has_broker) text += fmt::format(" b{}", step.broker);
  if (shape.has_source && step.source != no_broker) text += fmt::format(" from=b{}", step.source);
  if (step.kind == StepKind::produce) text += fmt::format(" acks={}", name(step.acks));
  if (step.amount != shape.amount_default) {
    text += fmt::format(" {}={}", shape.amount_name, step.amount);
  }
  if (step.torn_bytes != 0) text += fmt::format(" torn={}", step.torn_bytes);
  if (step.kind == StepKind::reassign) text += " " + broker_list(step.replicas, ' ');
  if (step.kind == StepKind::settle && !step.replicas.empty()) {
    text += " down=" + broker_list(step.replicas, ',');
  }
  return text;
}

}  // namespace tidemark
