#include "tidemark/properties/assumptions.h"

#include <algorithm>

namespace tidemark {

void AssumptionWatch::reset() {
  lost.clear();
  *this = {.lost = std::move(lost)};
}

void AssumptionWatch::note_step(const Settings& settings, const Step& step,
                                const ControllerView& before, const Observation& seen,
                                const History& history) {
  switch (step.kind) {
    case StepKind::power_loss:
    case StepKind::disk_loss:
      lost_storage.insert(step.broker);
      [[fallthrough]];
    case StepKind::crash:
      stopped_uncleanly.insert(step.broker);
      break;
    case StepKind::restart:
      note_restart(step.broker, seen.brokers[step.broker], history);
      break;
    case StepKind::register_broker:
      stopped_uncleanly.erase(step.broker);
      break;
    default:
      break;
  }
  if (seen.controller.metadata_offset != before.metadata_offset) {
    note_controller_change(settings, step, before, seen.controller);
  }
  replicas_least =
      std::min({replicas_least, before.replicas.size(), seen.controller.replicas.size()});
  if (unclean_restarts >= settings.min_isr(replicas_least)) {
    broken.insert(Assumption::restart_budget);
  }
}

void AssumptionWatch::note_restart(BrokerId broker, const BrokerView& view,
                                   const History& history) {
  if (stopped_uncleanly.contains(broker)) ++unclean_restarts;
  // Until it registers, even a clean stop leaves no marker that the controller accepts.
  stopped_uncleanly.insert(broker);
  if (!lost_storage.contains(broker)) return;
  lost_storage.erase(broker);

  const Remembered& before = history.replicas[broker];
  // A log that ends below its old start has lost the place of the records that expired.
  const Offset last_deleted = before.log_start_offset - 1;
  if (view.log_end_offset <= last_deleted && last_deleted < history.committed_end()) {
    lost.push_back({broker, history.committed[last_deleted], last_deleted});
  }
  for (const Batch& batch : before.batches) {
    if (batch.base_offset >= view.log_end_offset) {
      lost.push_back({broker, batch.write, batch.base_offset});
    }
  }
}

void AssumptionWatch::note_controller_change(const Settings& settings, const Step& step,
                                             const ControllerView& before,
                                             const ControllerView& after) {
  if (step.kind == StepKind::alter_serve || step.kind == StepKind::alter_late) {
    // The leader vouches for whom it admits, so if it is wrong, that is no excuse. But of a stop
    // that no registration has revealed yet, neither it nor the controller can know.
    const BrokerSet admitted = after.isr - before.isr - stopped_uncleanly;
    std::erase_if(lost, [&](const LostBatch& batch) { return admitted.contains(batch.broker); });
    return;
  }
  const bool elected_on_registering = step.kind == StepKind::register_broker &&
                                      after.leader == step.broker && before.leader != step.broker;
  if ((before.isr | before.elr).includes(after.isr) && !elected_on_registering) return;
  broken.insert(Assumption::clean_elections);
  if (settings.eligible_leader_replicas && after.leader == before.last_known_leader) {
    mark_standing_last(after.leader);
    if (before.elr.without(step.broker).empty()) return;
  }
  broken.insert(Assumption::no_forced_election);
}

void AssumptionWatch::mark_standing_last(BrokerId broker) {
  for (LostBatch& batch : lost) batch.stood_last = batch.stood_last || batch.broker == broker;
}

void AssumptionWatch::note_commits(const Settings& settings, const Observation& seen,
                                   const History& history) {
  if (lost.empty() || broken.contains(Assumption::durable_storage)) return;
  std::erase_if(lost, [&](const LostBatch& batch) {
    const bool decided_otherwise =
        batch.offset < history.committed_end() && !history.is_committed(batch.write, batch.offset);
    return decided_otherwise ||
           holds_or_has_deleted(seen.brokers[batch.broker], batch.write, batch.offset);
  });
  const BrokerSet isr = seen.controller.isr;
  if (!settings.eligible_leader_replicas && isr.size() == 1) mark_standing_last(isr.front());
  for (const LostBatch& batch : lost) {
    if (batch.stood_last && history.is_committed(batch.write, batch.offset)) {
      broken.insert(Assumption::durable_storage);
    }
  }
}

}  // namespace tidemark
