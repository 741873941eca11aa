#include "tidemark/analysis/survey.h"

#include <fmt/core.h>

#include <algorithm>

#include "tidemark/analysis/theorems/theorems.h"
#include "tidemark/properties/explore/explore.h"
#include "tidemark/properties/minimise.h"

namespace tidemark {
namespace {

constexpr std::uint64_t onward_runs = 1'500;
constexpr int onward_steps = 40;
constexpr std::uint64_t refined_runs = 500;

// Seeks a violation that the same steps do not bring about under other rules.
class OneSidedTrial final : public Trial {
 public:
  OneSidedTrial(const RunOptions& failing, const RunOptions& holding)
      : Trial(failing), other_(holding) {}

  bool found() const override { return Trial::found() && !other_.play(taken()); }

 private:
  mutable Trial other_;
};

}  // namespace

Survey::Survey(const Comparison& comparison, const Protocol& protocol)
    : comparison_(comparison),
      protocol_(protocol),
      scope_(scope_for(protocol, comparison.settings, comparison.faults)),
      open_(comparison.properties & comparable_properties) {}

void Survey::search(const Effort& effort) {
  Hunt hunt(scope_, effort);
  pursue(hunt);
  runs_ = hunt.runs();
}

void Survey::search_near(const Case& lead) {
  if (lead.settings.eligible_leader_replicas && !scope_.elr_possible) return;
  Hunt hunt(scope_, comparison_.effort.brief(onward_runs, onward_steps), lead);
  pursue(hunt);
}

void Survey::exhaust() {
  // Exhaustive search checks the safety properties, which come first.
  if ((open_ & Properties::first(static_cast<int>(Property::leader_elected))).empty()) return;
  Exploration exploration{.protocol = protocol_,
                          .settings = comparison_.settings,
                          .assumptions = comparison_.assumptions,
                          .properties = open_,
                          .bounds = comparison_.bounds,
                          .keep_going = true};
  for (int index = 0; index < fault_count; ++index) {
    const auto fault = static_cast<Fault>(index);
    exploration.faults[fault] = std::min(exploration.faults[fault], comparison_.faults[fault]);
  }
  const ExplorationResult result = explore(exploration);
  for (const Failure& failure : result.failures) {
    const Playback& playback = failure.playback;
    if (!playback.violation) continue;
    record(playback.violation->property, {playback.trace.settings, playback.trace.steps});
  }
  exhausted_ = result.properties;
  exhaustive_depth_ = result.coverage.depth;
}

void Survey::prove() {
  // The theorems rest on these.
  if (!comparison_.assumptions.includes(default_assumptions)) return;
  const ProtocolProof proof = prove_protocol(protocol_, false);
  Properties proved;
  for (const Property property : comparable_properties) {
    if (proof.status_of(name(property)) == TheoremStatus::proved) proved.insert(property);
  }
  // A rule that is new to the model may have taken it outside the specification.
  if (proved.empty() || !(proved & failing()).empty() || !refines_specification()) return;
  proved_ = proved;
  // That theorem says only that an acknowledged record is committed. The others keep it so.
  if (proof.verdict() != Verdict::pass) proved_.erase(Property::acked_durable);
}

bool Survey::adopt(Property property, const Case& lead, const Survey& other) {
  OneSidedTrial trial(checking({property}), other.checking({property}));
  Scope scope = scope_;
  scope.elr_possible = scope.elr_possible && other.scope_.elr_possible;
  if (trial.play(lead)) {
    counterexamples_[property] = trial.taken();
    return true;
  }
  const std::optional<Case> near =
      Hunt(scope, comparison_.effort.brief(onward_runs, onward_steps), lead).next(trial);
  if (near) counterexamples_[property] = shrunk(trial, *near, scope);
  return near.has_value();
}

Properties Survey::failing() const {
  Properties failing;
  for (const auto& entry : counterexamples_) failing.insert(entry.first);
  return failing;
}

Standing Survey::standing(Property property) const {
  const auto found = counterexamples_.find(property);
  if (found == counterexamples_.end()) {
    return {.proved = proved_.contains(property),
            .exhaustive_depth = exhausted_.contains(property) ? exhaustive_depth_ : 0,
            .runs = runs_};
  }
  return {.counterexample =
              keep(trace_of(property, found->second), comparison_.effort, name(property))};
}

RunOptions Survey::checking(Properties properties) const {
  return {protocol_.rules, properties, comparison_.assumptions, comparison_.faults};
}

Trace Survey::trace_of(Property property, const Case& run) const {
  return {.story = fmt::format("{} breaks {}.", to_text(protocol_), name(property)),
          .protocol = protocol_,
          .settings = run.settings,
          .assumptions = comparison_.assumptions,
          .properties = {property},
          .steps = run.steps};
}

bool Survey::refines_specification() const {
  Trial trial(checking({Property::refines_spec}));
  return !Hunt(scope_, comparison_.effort.brief(refined_runs, default_steps_per_run)).next(trial);
}

void Survey::pursue(Hunt& hunt) {
  while (!open_.empty()) {
    Trial trial(checking(open_));
    const std::optional<Case> found = hunt.next(trial);
    const std::optional<Violation>& violation = trial.runner().violation();
    if (!found || !violation) break;
    const Trace least = minimise(trace_of(violation->property, *found), *violation, nullptr,
                                 {.fixed = comparison_.settings, .faults = comparison_.faults});
    record(violation->property, {least.settings, least.steps});
  }
  events_ += hunt.events();
}

void Survey::record(Property property, const Case& run) {
  open_.erase(property);
  counterexamples_[property] = run;
  search_near(run);
}

}  // namespace tidemark
