#include "tidemark/model/enabled.h"

#include "tidemark/model/life_cycle.h"
#include "tidemark/model/log.h"

namespace tidemark::model {
namespace {

using Obstacle = const char*;

Obstacle unless(bool condition, Obstacle obstacle) { return condition ? nullptr : obstacle; }

template <typename... Rest>
Obstacle first_of(Obstacle obstacle, Rest... rest) {
  if constexpr (sizeof...(rest) > 0) {
    if (obstacle == nullptr) return first_of(rest...);
  }
  return obstacle;
}

// Answers for one broker.
class Needs {
 public:
  Needs(const Situation& situation, BrokerId id)
      : situation_(situation), id_(id), view_(situation.seen.brokers[id]) {}

  Obstacle running() const { return unless(view_.running(), "the broker is stopped"); }
  Obstacle awake() const {
    return first_of(running(),
                    unless(!situation_.conditions.paused.contains(id_), "the broker is paused"));
  }
  Obstacle connected() const {
    return unless(!situation_.conditions.isolated.contains(id_), "the broker is isolated");
  }
  Obstacle talking() const { return first_of(awake(), connected()); }
  Obstacle unblocked() const {
    return unless(situation_.rules.kip_497 || view_.alter == InFlight::none,
                  "the broker is blocked on its write to ZooKeeper");
  }
  Obstacle serving() const {
    return first_of(awake(), unless(view_.serves(), "the broker has not been unfenced yet"),
                    unblocked());
  }
  Obstacle hosting() const {
    return first_of(awake(), unless(view_.role != Role::none, "the broker has no role"));
  }

 private:
  const Situation& situation_;
  BrokerId id_;
  const BrokerView& view_;
};

Obstacle choose_channel(Step& step, const BrokerView& view, BrokerSet holding, Obstacle empty) {
  if (step.source == no_broker && !holding.empty()) {
    step.source = holding.contains(view.leader) ? view.leader : holding.front();
  }
  return unless(holding.contains(step.source), empty);
}

Obstacle source_obstacle(const Situation& situation, BrokerId source) {
  const Needs needs(situation, source);
  return unless(needs.serving() == nullptr && needs.connected() == nullptr,
                "the source is stopped, starting, paused, blocked or isolated");
}

Obstacle resolve_fetch(const Situation& situation, Step& step) {
  const BrokerView& view = situation.seen.brokers[step.broker];
  const Needs needs(situation, step.broker);
  const BrokerSet busy = view.fetch_requests | view.fetch_replies;
  constexpr Obstacle no_reply = "no fetch reply is in flight";
  switch (step.kind) {
    case StepKind::fetch_send:
      return first_of(
          unless(view.fetching && view.leader != no_broker, "the broker is not fetching"),
          unless(!busy.contains(view.leader), "its last fetch is still in flight"),
          needs.talking());
    case StepKind::fetch_serve:
      if (const Obstacle none =
              choose_channel(step, view, view.fetch_requests, "no fetch request is in flight")) {
        return none;
      }
      return first_of(needs.connected(), source_obstacle(situation, step.source));
    case StepKind::fetch_receive:
      return first_of(choose_channel(step, view, view.fetch_replies, no_reply), needs.talking());
    case StepKind::fetch_drop:
      return first_of(choose_channel(step, view, busy, "no fetch is in flight"), needs.awake());
    case StepKind::fetch_late:
      if (view.late_fetch == no_broker) return "the broker has abandoned no fetch request";
      step.source = view.late_fetch;
      return source_obstacle(situation, step.source);
    default:
      if (situation.rules.atomic_read) return "it needs the rule atomic-read=off";
      if (const Obstacle none = choose_channel(step, view, view.fetch_replies, no_reply)) {
        return none;
      }
      return source_obstacle(situation, step.source);
  }
}

bool is_inside_batch(const LogView& log, Offset offset) {
  const std::span<const Batch> rest = batches_from(log, offset);
  return !rest.empty() && rest.front().base_offset < offset;
}

bool last_segment_has_batches(const LogView& log) {
  return !log.segments.empty() && log.segments.back() < log.log_end_offset;
}

Obstacle resolve_broker_step(const Situation& situation, Step& step) {
  using enum StepKind;
  const BrokerId id = step.broker;
  const BrokerView& view = situation.seen.brokers[id];
  const ControllerView& controller = situation.seen.controller;
  const Needs needs(situation, id);
  const bool fenced = controller.fenced.contains(id);
  switch (step.kind) {
    case produce:
    case consume:
    case latest_offset:
      return needs.serving();
    case produce_timeout:
      return first_of(unless(view.waiting_writes > 0, "no write is waiting"), needs.awake());
    case delete_records:
      return first_of(needs.serving(),
                      unless(!is_inside_batch(view, step.amount), "the offset is inside a batch"));
    case check_lag:
      return first_of(unless(view.leads(), "the broker does not lead"), needs.serving());
    case alter_serve:
      return first_of(unless(view.alter == InFlight::request, "no ISR proposal is in flight"),
                      needs.connected());
    case alter_receive:
      return first_of(unless(view.alter == InFlight::reply, "no AlterPartition reply is in flight"),
                      needs.talking());
    case alter_drop:
      return first_of(unless(view.alter != InFlight::none, "no AlterPartition is in flight"),
                      needs.awake());
    case alter_late:
      return unless(view.late_alter, "the broker has abandoned no ISR proposal");
    case metadata:
      return first_of(
          unless(view.metadata_offset < controller.metadata_offset, "there is no new metadata"),
          unless(view.status != Status::starting || takes_role_unregistered(situation.rules),
                 "the broker must register first"),
          needs.talking(), needs.unblocked());
    case register_broker:
      return first_of(unless(view.status == Status::starting, "the broker has not just restarted"),
                      unless(fenced, "its old registration must be fenced first"), needs.talking());
    case unfence:
      return first_of(unless(fenced, "the broker is not fenced"),
                      unless(view.status == Status::registered || view.status == Status::serving,
                             "the broker is stopped, unregistered or shutting down"),
                      needs.talking());
    case fence:
      return unless(!fenced, "the broker is fenced already");
    case controlled_shutdown:
      return first_of(unless(view.status == Status::serving && !fenced, "the broker is not active"),
                      needs.talking());
    case assign_directory:
      return first_of(
          unless(!situation.rules.directory_keeps_elr, "it needs the rule directory-keeps-elr=off"),
          unless(controller.replicas.contains(id), "the broker is no replica"), needs.hosting(),
          needs.serving(), needs.connected());
    case flush:
    case checkpoint:
    case retention:
      return needs.hosting();
    case roll:
      return first_of(needs.hosting(),
                      unless(last_segment_has_batches(view), "the last segment is empty"));
    case restart:
      return unless(!view.running(), "the broker is running");
    case clean_stop:
    case pause:
      return needs.awake();
    case crash:
    case power_loss:
    case disk_loss:
      return needs.running();
    case resume:
      return unless(situation.conditions.paused.contains(id), "the broker is not paused");
    case isolate:
      return needs.connected();
    case reconnect:
      return unless(needs.connected() != nullptr, "the broker is not isolated");
    default:
      return resolve_fetch(situation, step);
  }
}

}  // namespace

void Conditions::follow(const Step& step) {
  using enum StepKind;
  switch (step.kind) {
    case pause:
      return paused.insert(step.broker);
    case resume:
    case crash:
    case power_loss:
    case disk_loss:
      return paused.erase(step.broker);
    case isolate:
      return isolated.insert(step.broker);
    case reconnect:
      return isolated.erase(step.broker);
    default:
      return;
  }
}

const char* resolve(const Situation& situation, Step& step) {
  const BrokerSet brokers = first_brokers(situation.settings.brokers);
  constexpr Obstacle absent = "the cluster has no such broker";
  if (!brokers.includes(step.replicas.members())) return absent;
  const bool reassigning = situation.seen.controller.reassigning();
  switch (step.kind) {
    case StepKind::tick:
    case StepKind::elect_preferred:
    case StepKind::elect_unclean:
    case StepKind::settle:
      return nullptr;
    case StepKind::reassign:
      return first_of(unless(!step.replicas.empty(), "the target assignment is empty"),
                      unless(!reassigning, "a reassignment is under way"));
    case StepKind::cancel_reassign:
      return unless(reassigning, "no reassignment is under way");
    default:
      return brokers.contains(step.broker) ? resolve_broker_step(situation, step) : absent;
  }
}

StepKinds possible_steps(const Rules& rules) {
  StepKinds kinds = every_step_kind;
  if (rules.atomic_read) kinds.erase(StepKind::fetch_reread);
  if (rules.directory_keeps_elr) kinds.erase(StepKind::assign_directory);
  return kinds;
}

}  // namespace tidemark::model
