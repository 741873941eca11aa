#include "tidemark/properties/safety.h"

#include <algorithm>

#include "tidemark/properties/controller_checks.h"
#include "tidemark/properties/log_checks.h"

namespace tidemark {
namespace {

// What the log has at `offset`, to end a sentence.
std::string what_is_at(const LogView& log, Offset offset) {
  const std::span<const Batch> rest = log_from(log, offset);
  if (rest.empty()) return fmt::format("its log ends at {}", log.log_end_offset);
  return fmt::format("it has {} there", to_text(rest.front()));
}

// A broker that has not registered since its restart can be neither elected anew nor reached.
bool is_candidate(const BrokerView& view) { return view.status >= Status::registered; }

// Takes one step into the history, and checks what is promised of committed records.
class StepCheck {
 public:
  StepCheck(SafetyChecker& checker, const Step& step, const Observation& seen, Findings& findings)
      : checker_(checker),
        history_(checker.history),
        step_(step),
        seen_(seen),
        findings_(findings) {}

  void run(BrokerSet touched) {
    const Offset committed_before = history_.committed_end();
    std::size_t promises_checked = history_.promises.size();
    if (step_.kind == StepKind::produce) history_.note_produce(step_);
    if (step_.kind == StepKind::retention || step_.kind == StepKind::delete_records) {
      history_.deleted_until =
          std::max(history_.deleted_until, seen_.brokers[step_.broker].log_start_offset);
    }
    checker_.assumptions.note_step(checker_.settings, step_, checker_.controller, seen_, history_);
    if (!(seen_.controller == checker_.controller)) {
      check_controller(checker_, seen_.controller, findings_);
      leader_changed_ = seen_.controller.leader != checker_.controller.leader;
      checker_.controller = seen_.controller;
    }
    for (const BrokerId id : touched) {
      if (!take_in_broker(id)) return;
    }
    if (history_.committed_end() > committed_before)
      touched = first_brokers(checker_.settings.brokers);
    for (const BrokerId id : touched) history_.extend_agreement(id, seen_.brokers[id]);
    if (!take_in_replies()) return;
    checker_.assumptions.note_commits(checker_.settings, seen_, history_);
    findings_.excusing = !checker_.broken_assumptions().empty();

    check_quorum(checker_.settings, seen_, findings_);
    if (leader_changed_ || step_.kind == StepKind::register_broker) promises_checked = 0;
    check_promises(promises_checked);
    check_candidates();
    for (const BrokerId id : touched) check_high_watermark(id);
    if (step_.kind == StepKind::latest_offset) check_latest_offset();
  }

 private:
  bool take_in_broker(BrokerId id) {
    const BrokerView& view = seen_.brokers[id];
    Remembered& before = history_.replicas[id];
    if (!view.running()) {
      before.running = false;
      return true;
    }
    const LogChange change = history_.compare(id, view);
    if (!check_log(checker_, id, view, change, findings_)) return false;
    if (view.leads()) {
      check_leader(checker_, id, view, findings_);
      const Offset from = before.running ? before.high_watermark : view.log_start_offset;
      if (view.high_watermark > from) commit_from(id, from);
    }
    if (change.rewritten && id == seen_.controller.leader) leader_changed_ = true;
    history_.remember(id, view, change);
    return true;
  }

  void commit_from(BrokerId id, Offset from) {
    const BrokerView& leader = seen_.brokers[id];
    for (const Batch& batch : log_from(leader, from)) {
      if (batch.end_offset() > leader.high_watermark) return;
      if (history_.writes[batch.write].committed) continue;
      history_.commit(batch);
      check_copies(Property::min_copies, "committed", id, batch.write, batch.base_offset);
    }
  }

  void check_copies(Property property, const char* verb, BrokerId id, WriteId write,
                    Offset offset) {
    const BrokerSet holders = history_.writes[write].holders;
    const int least = leader_min_isr(checker_.settings, seen_.brokers[id], seen_.controller);
    if (holders.size() >= least || !findings_.wants(property)) return;
    // Only a loss lets an offset be used again after its deletion, and a replica whose log starts
    // above it then has nothing to compare.
    if (offset < history_.deleted_until && !checker_.broken_assumptions().empty()) return;
    findings_.report(property, {id, offset},
                     "b{} {} w{} at offset {}, which only {} had held, although min ISR is {}", id,
                     verb, write, offset, to_text(holders), least);
  }

  bool take_in_replies() {
    const BrokerId by = step_.source == no_broker ? step_.broker : step_.source;
    for (const ProduceReply& reply : seen_.produce_replies) {
      if (reply.error != Error::none) continue;
      if (by == no_broker || !history_.is_plausible({reply.offset, 1, 0, reply.write})) {
        return refuse_nonsense(reply.write, reply.offset);
      }
      if (history_.writes[reply.write].acks == Acks::all) {
        check_copies(Property::acked_min_copies, "acknowledged", by, reply.write, reply.offset);
        promise({Promise::Kind::acks_all, by, reply.write, reply.offset});
      } else if (findings_.wants(Property::every_ack_durable)) {
        history_.promises.push_back({Promise::Kind::acks_one, by, reply.write, reply.offset});
      }
    }
    if (step_.kind != StepKind::consume) return true;
    for (const Batch& batch : seen_.reply.batches) {
      if (!history_.is_plausible(batch)) return refuse_nonsense(batch.write, batch.base_offset);
      promise({Promise::Kind::read, by, batch.write, batch.base_offset});
    }
    return true;
  }

  bool refuse_nonsense(WriteId write, Offset offset) {
    findings_.add(
        {Property::target_survives,
         fmt::format("a client was told of w{} at offset {}, which no step wrote", write, offset)});
    return false;
  }

  void promise(const Promise& made) {
    if (!std::exchange(history_.writes[made.write].promised, true))
      history_.promises.push_back(made);
  }

  void check_promises(std::size_t first) {
    const BrokerId id = seen_.controller.leader;
    if (first == history_.promises.size() || id == no_broker) return;
    const BrokerView& leader = seen_.brokers[id];
    const Properties promising{Property::acked_durable, Property::every_ack_durable};
    if (!is_candidate(leader) || (findings_.wanted & promising).empty()) return;
    const Offset agrees_until = history_.replicas[id].agrees_until;
    for (const Promise& made : std::span(history_.promises).subspan(first)) {
      if (made.offset < agrees_until && history_.is_committed(made.write, made.offset)) continue;
      if (!holds_or_has_deleted(leader, made.write, made.offset)) report_loss(made, id);
    }
  }

  void report_loss(const Promise& made, BrokerId leader) {
    const bool acks_one = made.kind == Promise::Kind::acks_one;
    const std::string told = made.kind == Promise::Kind::read
                                 ? fmt::format("a consumer read w{} from b{}", made.write, made.by)
                                 : fmt::format("b{} acknowledged w{} under acks={}", made.by,
                                               made.write, acks_one ? "1" : "all");
    // every-ack-durable is acked-durable and more.
    const bool own = !acks_one && findings_.wants(Property::acked_durable);
    findings_.report(own ? Property::acked_durable : Property::every_ack_durable,
                     {leader, made.offset}, "{} at offset {}, but leader b{} lacks it: {}", told,
                     made.offset, leader, what_is_at(seen_.brokers[leader], made.offset));
  }

  void check_candidates() {
    if (!findings_.wants(Property::candidate_completeness)) return;
    const ControllerView& controller = seen_.controller;
    for (const BrokerId id : controller.isr | controller.elr) {
      const Offset missing = history_.replicas[id].agrees_until;
      if (missing >= history_.committed_end() || missing < 0 || !is_candidate(seen_.brokers[id]))
        continue;
      findings_.report(Property::candidate_completeness, {id, missing},
                       "w{} is committed at offset {}, but {} member b{} lacks it: {}",
                       history_.committed[missing], missing,
                       controller.isr.contains(id) ? "ISR" : "ELR", id,
                       what_is_at(seen_.brokers[id], missing));
    }
  }

  void check_high_watermark(BrokerId id) {
    const BrokerView& view = seen_.brokers[id];
    const Offset wrong = history_.replicas[id].agrees_until;
    if (!view.running() || view.high_watermark <= wrong || wrong < 0) return;
    if (!findings_.wants(Property::committed_stable)) return;
    const std::string committed = wrong < history_.committed_end()
                                      ? fmt::format("w{}", history_.committed[wrong])
                                      : "nothing";
    findings_.report(Property::committed_stable, {id, wrong},
                     "the HW {} of b{} covers offset {}, where {} is committed, but {}",
                     view.high_watermark, id, wrong, committed, what_is_at(view, wrong));
  }

  void check_latest_offset() {
    const Epoch epoch = seen_.brokers[step_.broker].leader_epoch;
    // A deposed leader is not promised to be current.
    if (seen_.reply.error != Error::none || epoch < checker_.latest_epoch) return;
    if (seen_.reply.offset < checker_.latest_offset) {
      findings_.report(
          Property::latest_monotonic, {step_.broker},
          "b{} gave latest offset {} in epoch {}, after a client was told {} in epoch {}",
          step_.broker, seen_.reply.offset, epoch, checker_.latest_offset, checker_.latest_epoch);
    }
    checker_.latest_offset = seen_.reply.offset;
    checker_.latest_epoch = epoch;
  }

  SafetyChecker& checker_;
  History& history_;
  const Step& step_;
  const Observation& seen_;
  Findings& findings_;
  bool leader_changed_ = false;  // or its log did, other than by growing
};

}  // namespace

void SafetyChecker::start(const Settings& run_settings, Assumptions kept_assumptions,
                          const Observation& seen) {
  settings = run_settings;
  kept = kept_assumptions;
  history.reset();
  assumptions.reset();
  controller = seen.controller;
  epochs.assign(1, {.leader = controller.leader});
  latest_offset = latest_epoch = 0;
  for (const BrokerId id : first_brokers(settings.brokers)) {
    history.replicas[id].running = true;
    history.replicas[id].leading = seen.brokers[id].leads();
  }
}

void SafetyChecker::check(const Step& step, const Observation& seen, BrokerSet touched,
                          Findings& findings) {
  StepCheck(*this, step, seen, findings).run(touched);
}

Properties properties_needing_more_than(Fields fields) {
  using enum Field;
  Properties unchecked;
  const auto needs = [&](Property property, Fields needed) {
    if (!fields.includes(needed)) unchecked.insert(property);
  };
  needs(Property::quorum_superset, {broker_isr, broker_maximal_isr});
  needs(Property::latest_monotonic, {reply_error, reply_offset});
  needs(Property::isr_rejoin, {broker_isr});
  needs(Property::laggard_evicted, {broker_isr, broker_pending, broker_follower_offsets});
  needs(Property::hw_not_stalled,
        {broker_isr, broker_maximal_isr, broker_replicas, broker_follower_offsets});
  needs(Property::isr_stable, {broker_isr, broker_maximal_isr, broker_pending});
  needs(Property::produce_answered, {broker_waiting_writes});
  needs(Property::reassignment_ends, {controller_adding, controller_removing});
  return unchecked;
}

}  // namespace tidemark
