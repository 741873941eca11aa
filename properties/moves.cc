#include "tidemark/properties/moves.h"

#include <algorithm>

namespace tidemark {
namespace {

using enum StepKind;

std::optional<Holds::Kind> hold_kind(StepKind kind) {
  switch (kind) {
    case metadata:
      return Holds::metadata;
    case fetch_serve:
      return Holds::fetch_request;
    case fetch_receive:
      return Holds::fetch_reply;
    case alter_serve:
      return Holds::alter_request;
    case alter_receive:
      return Holds::alter_reply;
    case restart:
    case unfence:
    case resume:
    case reconnect:
      return Holds::comeback;
    default:
      return std::nullopt;
  }
}

Step with_amount(StepKind kind, BrokerId broker, std::int32_t amount) {
  return {.kind = kind, .broker = broker, .amount = amount};
}

BrokerId any_broker(Actor& actor) { return actor.dice.member(actor.brokers()); }

// Deposed leaders included.
BrokerId any_leader(Actor& actor) {
  const BrokerSet leaders =
      actor.brokers_where([](const BrokerView& view) { return view.leads(); });
  return leaders.empty() || actor.dice.percent(3) ? any_broker(actor) : actor.dice.member(leaders);
}

BrokerId victim(Actor& actor) {
  const BrokerId leader = actor.controller().leader;
  return leader != no_broker && actor.dice.percent(actor.habits.aim_at_leader) ? leader
                                                                               : any_broker(actor);
}

// Clients.

void write(Actor& actor) {
  Step step = make_step(produce, any_leader(actor));
  do {
    if (actor.dice.percent(actor.habits.large_batches))
      step.amount = actor.dice.between(1, batch_records_max);
    const bool weak = actor.dice.percent(actor.habits.weak_acks);
    step.acks = actor.scope.settings.acks.value_or(
        weak ? actor.dice.one_of({Acks::leader, Acks::leader, Acks::none}) : Acks::all);
  } while (actor.take(step) && actor.dice.percent(25));
}

void read(Actor& actor) {
  const BrokerId id = any_broker(actor);
  const BrokerView& view = actor.view(id);
  const Offset offset = actor.dice.percent(75) ? view.high_watermark - actor.dice.between(1, 4)
                                               : actor.dice.between(view.log_start_offset - 1,
                                                                    view.log_end_offset + 1);
  actor.take(with_amount(consume, id, std::max(0, offset)));
}

void ask_latest(Actor& actor) { actor.take(latest_offset, any_leader(actor)); }
void time_out_write(Actor& actor) { actor.take(produce_timeout, any_leader(actor)); }

// Replication.

// The next step of the follower's round trip with its leader.
bool advance_fetch(Actor& actor, BrokerId id) {
  const BrokerView& view = actor.view(id);
  if (view.fetch_replies.contains(view.leader)) return actor.take(fetch_receive, id);
  if (!view.fetch_requests.contains(view.leader)) return actor.take(fetch_send, id);
  const bool cut_short = actor.dice.percent(actor.habits.short_fetches);
  return actor.take(with_amount(fetch_serve, id, cut_short ? actor.dice.between(0, 2) : unlimited));
}

BrokerSet fetchers(Actor& actor) {
  return actor.brokers_where([](const BrokerView& view) { return view.fetching; });
}

void advance_fetch_by(Actor& actor, BrokerId id, int steps) {
  while (steps-- > 0 && advance_fetch(actor, id)) {
  }
}

void fetch(Actor& actor) {
  const BrokerId id = actor.dice.member(fetchers(actor));
  if (id != no_broker) advance_fetch_by(actor, id, actor.dice.between(1, 6));
}

// Enough for every follower to copy the log and to report that it has.
void replicate(Actor& actor) {
  for (const BrokerId id : fetchers(actor)) {
    advance_fetch_by(actor, id,
                     actor.goes_on() ? actor.dice.between(5, 6) : actor.dice.between(0, 4));
  }
}

void write_and_replicate(Actor& actor) {
  write(actor);
  replicate(actor);
}

Step on_any_channel(Actor& actor, StepKind kind, BrokerId id, BrokerSet channels) {
  Step step = make_step(kind, id);
  const BrokerId source = actor.dice.member(channels);
  if (channels.size() > 1 && source != actor.view(id).leader) step.source = source;
  return step;
}

// Messages to or from a broker that is no longer the leader, and those that were given up on.
void deliver_stragglers(Actor& actor) {
  const BrokerId id = any_broker(actor);
  const BrokerView& view = actor.view(id);
  if (view.late_fetch != no_broker && actor.dice.percent(50)) actor.take(fetch_late, id);
  if (view.late_alter && actor.dice.percent(50)) actor.take(alter_late, id);
  const BrokerSet requests = actor.view(id).fetch_requests;
  if (!requests.empty() && !actor.take(on_any_channel(actor, fetch_serve, id, requests))) {
    const BrokerId source = requests.front();
    if (!actor.view(source).serves())
      actor.take({.kind = fetch_drop, .broker = id, .source = source});
  }
  const BrokerSet replies = actor.view(id).fetch_replies;
  if (replies.empty()) return;
  if (actor.dice.percent(50)) actor.take(on_any_channel(actor, fetch_reread, id, replies));
  actor.take(on_any_channel(actor, fetch_receive, id, replies));
}

// Metadata and ISR changes.

void learn(Actor& actor) {
  const BrokerId id = any_broker(actor);
  actor.take(
      with_amount(metadata, id, actor.dice.percent(70) ? unlimited : actor.dice.between(1, 2)));
}

void spread_metadata(Actor& actor) {
  for (const BrokerId id : actor.brokers()) {
    if (actor.goes_on()) actor.take(metadata, id);
  }
}

void maybe_spread_metadata(Actor& actor) {
  if (actor.dice.percent(actor.habits.propagation)) spread_metadata(actor);
}

BrokerId any_proposer(Actor& actor) {
  return actor.dice.member(
      actor.brokers_where([](const BrokerView& view) { return view.alter != InFlight::none; }));
}

void advance_proposal(Actor& actor) {
  const BrokerId id = any_proposer(actor);
  if (id == no_broker || (actor.take(alter_serve, id) && !actor.goes_on())) return;
  actor.take(alter_receive, id);
}

void pass_time(Actor& actor) {
  const std::int32_t limit = actor.settings().replica_lag_time_max_ms;
  const std::int32_t span =
      actor.dice.one_of({1, limit / 2, limit / 2, limit, limit + 1, limit + 1});
  actor.take(with_amount(tick, no_broker, std::max(1, span)));
}

void check_for_laggards(Actor& actor) {
  if (actor.take(check_lag, any_leader(actor)) && actor.goes_on()) advance_proposal(actor);
}

void outlast_lag_limit(Actor& actor) {
  actor.take(with_amount(tick, no_broker, actor.settings().replica_lag_time_max_ms + 1));
  if (actor.dice.percent(40)) fetch(actor);
  check_for_laggards(actor);
}

// Storage.

void tend_storage(Actor& actor) {
  actor.take(actor.dice.one_of({flush, checkpoint, checkpoint, roll}), any_broker(actor));
}

void report_directory(Actor& actor) { actor.take(assign_directory, any_broker(actor)); }

// Coming back from a fault.

bool advance_comeback(Actor& actor, BrokerId id) {
  if (actor.conditions().paused.contains(id)) return actor.take(resume, id);
  if (actor.conditions().isolated.contains(id)) return actor.take(reconnect, id);
  const bool fenced = actor.controller().fenced.contains(id);
  switch (actor.view(id).status) {
    case Status::shutting_down:
      return actor.take(clean_stop, id);
    case Status::stopped:
      return actor.take(fenced || actor.dice.percent(30) ? restart : fence, id);
    case Status::starting:
      return actor.take(fenced ? register_broker : fence, id);
    default:
      return fenced && actor.take(unfence, id);
  }
}

void come_back(Actor& actor, BrokerId id) {
  while (advance_comeback(actor, id) && (actor.goes_on() || actor.goes_on())) {
  }
  maybe_spread_metadata(actor);
}

void recover(Actor& actor) {
  const BrokerSet ailing =
      actor.controller().fenced | actor.conditions().unreachable() |
      actor.brokers_where([](const BrokerView& view) { return view.status != Status::serving; });
  if (!ailing.empty()) come_back(actor, actor.dice.member(ailing));
}

void expire_session(Actor& actor) {
  const BrokerSet silent =
      actor.conditions().unreachable() |
      actor.brokers_where([](const BrokerView& view) { return !view.running(); });
  const BrokerId id = actor.dice.member(silent - actor.controller().fenced);
  if (id != no_broker && actor.take(fence, id)) maybe_spread_metadata(actor);
}

// Faults.

void strike(Actor& actor, const Step& step) {
  if (!actor.take(step)) return;
  if (actor.goes_on()) actor.take(fence, step.broker);
  if (actor.dice.percent(actor.habits.quick_return)) return come_back(actor, step.broker);
  maybe_spread_metadata(actor);
}

template <StepKind kind>
void strike_with(Actor& actor) {
  strike(actor, make_step(kind, victim(actor)));
}

void cut_power(Actor& actor) {
  Step step = make_step(power_loss, victim(actor));
  step.amount = actor.dice.one_of({0, 0, 0, 1, 1, 2, 5});
  if (actor.dice.percent(60)) step.torn_bytes = actor.dice.below(batch_bytes);
  strike(actor, step);
}

void stop_gently(Actor& actor) {
  strike(actor, make_step(actor.dice.one_of({clean_stop, controlled_shutdown}), victim(actor)));
}

void lose_message(Actor& actor) {
  const BrokerId proposer = any_proposer(actor);
  if (proposer != no_broker && actor.dice.percent(70)) {
    if (actor.dice.percent(40)) actor.take(alter_serve, proposer);
    actor.take(alter_drop, proposer);
    return;
  }
  const BrokerId id = any_broker(actor);
  const BrokerView& view = actor.view(id);
  actor.take(on_any_channel(actor, fetch_drop, id, view.fetch_requests | view.fetch_replies));
}

template <StepKind kind>
void ask_controller(Actor& actor) {
  if (actor.take(kind)) maybe_spread_metadata(actor);
}

void move_replicas(Actor& actor) {
  const ControllerView& controller = actor.controller();
  if (controller.reassigning()) {
    if (actor.dice.percent(40)) ask_controller<cancel_reassign>(actor);
    return;
  }
  // Half the time only the order changes, and with it who is elected next.
  const bool reorders = actor.dice.percent(50);
  BrokerSet pool = reorders ? controller.replicas.members() : actor.brokers();
  int count = controller.replicas.size() + (reorders ? 0 : actor.dice.between(-1, 1));
  Step step = make_step(reassign);
  for (count = std::clamp(count, 1, pool.size()); count > 0; --count) {
    const BrokerId id = actor.dice.member(pool);
    step.replicas.push_back(id);
    pool.erase(id);
  }
  if (!actor.take(step)) return;
  if (actor.dice.percent(70)) actor.take(elect_preferred);
  maybe_spread_metadata(actor);
}

void delete_old_records(Actor& actor) {
  if (actor.dice.percent(50)) {
    actor.take(retention, any_broker(actor));
    return;
  }
  const BrokerId id = any_leader(actor);
  const Offset offset = actor.view(id).high_watermark + actor.dice.one_of({0, 0, 0, -1, -2, 1});
  actor.take(with_amount(delete_records, id, std::max(0, offset)));
}

constexpr StepKinds way_back{fence, restart, register_broker, unfence};

constexpr std::array<Move, move_count> all_moves{{
    {write, 12, 0, {}, {produce}},
    {write_and_replicate, 8, 10, {}, {produce}},
    {fetch, 24, 0},
    {replicate, 5, 20},
    {deliver_stragglers, 8, 5},
    {learn, 12, 0},
    {spread_metadata, 4, 20},
    {advance_proposal, 14, 0},
    {recover, 14, 0},
    {expire_session, 4, 10},
    {read, 3, 50, {}, {consume}},
    {ask_latest, 4, 50, {}, {latest_offset}},
    {time_out_write, 1, 60, {}, {produce_timeout}},
    {pass_time, 2, 50, {}, {tick}},
    {check_for_laggards, 3, 30, {}, {check_lag}},
    {outlast_lag_limit, 5, 40, {}, {tick, check_lag}},
    {tend_storage, 6, 40},
    {report_directory, 2, 50, {}, {assign_directory}},
    {strike_with<crash>, 2, 65, Fault::crash, way_back},
    {cut_power, 3, 60, Fault::power_loss, way_back},
    {strike_with<disk_loss>, 1, 80, Fault::disk_loss, way_back},
    {stop_gently, 2, 70, Fault::clean_stop, way_back},
    {strike_with<pause>, 2, 80, Fault::pause},
    {strike_with<isolate>, 2, 80, Fault::network},
    {lose_message, 4, 55, Fault::network},
    {strike_with<fence>, 8, 25, Fault::fence, {fence, unfence}},
    {ask_controller<elect_preferred>, 4, 40, Fault::preferred_election, {elect_preferred}},
    {ask_controller<elect_unclean>, 2, 85, Fault::unclean_election, {elect_unclean}},
    {move_replicas, 4, 55, Fault::reassign, {reassign}},
    {delete_old_records, 4, 70, Fault::retention},
}};

}  // namespace

bool Actor::take(const Step& step) {
  const std::optional<Holds::Kind> kind = hold_kind(step.kind);
  if (kind && holds.brokers[*kind].contains(step.broker)) return false;
  if (!scope.steps.contains(step.kind) || !stage_.attempt(step)) return false;
  ++steps_taken;
  return true;
}

std::span<const Move, move_count> moves() { return all_moves; }

}  // namespace tidemark
