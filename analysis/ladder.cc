#include "tidemark/analysis/ladder.h"

#include <fmt/core.h>

#include <algorithm>

#include "tidemark/analysis/outage.h"
#include "tidemark/properties/recovery.h"

namespace tidemark {
namespace {

using enum StepKind;
using Isr = Rung::Isr;

constexpr std::array<Rung, 10> rungs{{
    {"crash", "one crash", "crash:1", crash, Isr::full},
    {"power-loss", "one power loss", "power-loss:1", power_loss, Isr::full},
    {"disk-loss", "one disk lost", "disk-loss:1", disk_loss, Isr::full},
    {"crash-replica-out", "a crash, replicas out", "crash:1", crash, Isr::reduced},
    {"power-loss-replica-out", "a power loss, replicas out", "power-loss:1", power_loss,
     Isr::reduced},
    {"power-loss-last-replica", "a power loss, one in sync", "power-loss:1", power_loss, Isr::last},
    {"power-loss-everywhere", "all brokers lose power", "power-loss", power_loss, Isr::any, true},
    {"pause", "a pause", "pause:1", pause},
    {"network-cut", "a network cut", "network:1", isolate},
    {"planned-change", "a planned leader change", "clean-stop:1,preferred-election:1",
     controlled_shutdown},
}};

int replicas_out(const Rung& rung, int replicas) {
  if (rung.isr == Isr::last) return replicas - 1;
  return rung.isr == Isr::reduced && replicas > 1 ? 1 : 0;
}

// The field that shows that a write fails, or nothing if it succeeds.
std::optional<Field> try_write(Outage& cluster, Acks acks) {
  std::optional<Error> answer;
  cluster.on_step = [&](const Step&) {
    for (const ProduceReply& reply : cluster.seen().produce_replies) answer = reply.error;
  };
  cluster.run_round();
  const BrokerId leader = cluster.seen().controller.leader;
  const bool sent = cluster.write(acks) != 0;
  for (int round = 0; sent && !answer && round < recovery_rounds_max(cluster); ++round) {
    cluster.run_round();
  }
  if (sent && !answer) cluster.attempt(produce_timeout, leader);
  cluster.on_step = nullptr;
  if (answer == Error::none) return std::nullopt;
  return sent ? Field::produce_replies : Field::controller_leader;
}

}  // namespace

std::span<const Rung> ladder() { return rungs; }

FaultLimits Rung::limits(const Settings& settings) const {
  return FaultLimits::parse(everywhere ? fmt::format("{}:{}", faults, settings.brokers)
                                       : std::string(faults));
}

HarmTrial::HarmTrial(const Rules& rules, const Rung& rung, const Settings& settings,
                     Properties properties, Harm harm)
    : Trial({rules, properties, {}, rung.limits(settings)}), rung_(rung), harm_(harm) {}

void HarmTrial::start(const Settings& settings) {
  Trial::start(settings);
  read_until_ = {};
}

bool HarmTrial::attempt(Step step) {
  if (step.kind == consume || step.kind == settle) return false;
  if (step.kind == rung_.strike && !isr_suits_rung()) return false;
  if (!Trial::attempt(step)) return false;
  if (step.kind == rung_.strike && rung_.everywhere) {
    for (const BrokerId id : brokers()) {
      step.broker = id;
      Trial::attempt(step);
    }
  }
  if (harm_ == Harm::loses_read) read_what_is_new();
  return true;
}

bool HarmTrial::isr_suits_rung() const {
  if (rung_.isr == Isr::any) return true;
  // A proposal on its way could change the ISR just after the fault.
  for (const BrokerView& view : seen().brokers.values) {
    if (view.alter == InFlight::request || view.late_alter) return false;
  }
  const int replicas = settings().replication_factor;
  const int most = replicas - replicas_out(rung_, replicas);
  const int least = rung_.isr == Isr::reduced ? settings().min_isr(most) : most;
  const int size = seen().controller.isr.size();
  return least <= size && size <= most;
}

// A consumer that keeps up reads each record as soon as a leader shows it.
void HarmTrial::read_what_is_new() {
  for (const BrokerId id : brokers()) {
    const BrokerView& view = seen().brokers[id];
    Offset& position = read_until_[id];
    position = std::min(position, view.high_watermark);
    if (!view.leads() || position == view.high_watermark) continue;
    if (Trial::attempt({.kind = consume, .broker = id, .amount = position})) {
      position = view.high_watermark;
    }
  }
}

std::optional<Trace> stop_writes(const Protocol& protocol, const Rung& rung,
                                 const Settings& settings, Acks acks) {
  const int replicas = settings.replication_factor;
  const BrokerSet in_sync = first_brokers(replicas - replicas_out(rung, replicas));
  Outage cluster(protocol.rules);
  for (const BrokerId victim : in_sync) {
    cluster.start(settings);
    for (const BrokerId id : first_brokers(replicas) - in_sync) cluster.strike(pause, id);
    for (const BrokerId id : rung.everywhere ? cluster.brokers() : BrokerSet{victim}) {
      cluster.strike(rung.strike, id);
    }
    const std::optional<Field> failure = try_write(cluster, acks);
    if (!failure) continue;
    Trace trace{.story = fmt::format("After {}, no write succeeds while {} stay out.", rung.title,
                                     to_text(cluster.out)),
                .protocol = protocol,
                .settings = settings,
                .steps = cluster.taken().steps};
    trace.properties = {Property::acked_durable};
    expect_at_end(trace, cluster.seen(), *failure);
    return trace;
  }
  return std::nullopt;
}

}  // namespace tidemark
