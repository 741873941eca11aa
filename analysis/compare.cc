#include "tidemark/analysis/compare.h"

#include <fmt/core.h>

#include <map>

#include "tidemark/analysis/theorems/theorems.h"
#include "tidemark/properties/explore/explore.h"

namespace tidemark {
namespace {

constexpr std::uint64_t default_runs = 40'000;  // on each side
constexpr std::uint64_t parting_runs = 10'000;
constexpr std::uint64_t onward_runs = 1'500;
constexpr int onward_steps = 40;
constexpr std::uint64_t refined_runs = 500;

// Everything that is learnt of one protocol. A run stops at its first violation, so a property is
// no longer checked once it has a counterexample: it could hide the others.
class Survey {
 public:
  Survey(const Comparison& comparison, const Protocol& protocol)
      : comparison_(comparison),
        protocol_(protocol),
        scope_(scope_for(protocol, comparison.settings, comparison.faults)),
        open_(comparison.properties & comparable_properties) {}

  void search() {
    Hunt hunt(scope_, comparison_.effort.share(2, default_runs));
    pursue(hunt);
    runs_ = hunt.runs();
  }

  // One broken promise is often a few steps from the next, and a trace from the other protocol a
  // few steps from one of this.
  void search_near(const Case& lead) {
    if (lead.settings.eligible_leader_replicas && !scope_.elr_possible) return;
    Hunt hunt(scope_,
              {.seed = comparison_.effort.seed, .runs = onward_runs, .steps_per_run = onward_steps},
              lead);
    pursue(hunt);
  }

  void exhaust() {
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

  void prove() {
    // The theorems rest on these.
    if (!comparison_.assumptions.includes(default_assumptions)) return;
    const ProtocolProof proof = prove_protocol(protocol_, false);
    const auto is_proved = [&](Property property) {
      return proof.status_of(name(property)) == TheoremStatus::proved;
    };
    // A rule that is new to the model may have taken it outside the specification.
    for (const auto& [property, run] : counterexamples_) {
      if (is_proved(property)) return;
    }
    if (proof.inexpressible.empty() && !refines_specification()) return;
    for (const Property property : open_) {
      if (is_proved(property)) proved_.insert(property);
    }
    // That theorem says only that an acknowledged record is committed. The others keep it so.
    if (proof.verdict() != Verdict::pass) proved_.erase(Property::acked_durable);
  }

  const std::map<Property, Case>& counterexamples() const { return counterexamples_; }

  Standing standing(Property property) const {
    const auto found = counterexamples_.find(property);
    if (found == counterexamples_.end()) {
      return {.proved = proved_.contains(property),
              .exhaustive_depth = exhausted_.contains(property) ? exhaustive_depth_ : 0,
              .runs = runs_};
    }
    const Trace trace{.story = fmt::format("{} breaks {}.", to_text(protocol_), name(property)),
                      .protocol = protocol_,
                      .settings = found->second.settings,
                      .assumptions = comparison_.assumptions,
                      .properties = {property},
                      .steps = found->second.steps};
    return {.counterexample = keep(trace, comparison_.effort, name(property))};
  }

 private:
  RunOptions checking(Properties properties) const {
    return {protocol_.rules, properties, comparison_.assumptions, comparison_.faults};
  }

  bool refines_specification() const {
    Trial trial(checking({Property::refines_spec}));
    return !Hunt(scope_, {.seed = comparison_.effort.seed, .runs = refined_runs}).next(trial);
  }

  void pursue(Hunt& hunt) {
    while (!open_.empty()) {
      Trial trial(checking(open_));
      const std::optional<Case> found = hunt.next(trial);
      const std::optional<Violation>& violation = trial.runner().violation();
      if (!found || !violation) return;
      Trial alone(checking({violation->property}));
      if (alone.play(*found)) record(violation->property, shrunk(alone, alone.taken(), scope_));
    }
  }

  void record(Property property, const Case& run) {
    open_.erase(property);
    counterexamples_.emplace(property, run);
    search_near(run);
  }

  const Comparison& comparison_;
  const Protocol& protocol_;
  Scope scope_;
  Properties open_;
  std::map<Property, Case> counterexamples_;
  Properties proved_;
  Properties exhausted_;
  int exhaustive_depth_ = 0;
  std::uint64_t runs_ = 0;
};

// Before a property is called broken or mended, the side on which it seems to hold is searched
// around the other's trace.
void cross_examine(Survey& one, Survey& other) {
  Properties tried;
  const auto try_on = [&](const Survey& failing, Survey& holding) {
    for (const auto& [property, run] : failing.counterexamples()) {
      if (tried.contains(property) || holding.counterexamples().contains(property)) continue;
      tried.insert(property);
      holding.search_near(run);
      return true;
    }
    return false;
  };
  while (try_on(one, other) || try_on(other, one)) {
  }
}

void check_comparable(const Comparison& comparison) {
  const Settings fixed = apply_choices({}, comparison.settings);
  check_possible(comparison.from, fixed);
  check_possible(comparison.to, fixed);
  check_bounds(comparison.bounds);
  if ((comparison.properties & comparable_properties).empty()) {
    throw InputError(fmt::format("{} says nothing of a protocol; choose another --property",
                                 join_names(comparison.properties)));
  }
}

}  // namespace

std::span<const Name> names_of(Change) {
  static constexpr std::array<Name, 3> all{{
      {"broken", "A trace breaks it after the change, and none was found before"},
      {"mended", "A trace breaks it before the change, and none was found after"},
      {"unchanged", "Both sides have such a trace, or neither has"},
  }};
  return all;
}

Change ComparedProperty::change() const {
  if (from.counterexample.has_value() == to.counterexample.has_value()) return Change::unchanged;
  return to.counterexample ? Change::broken : Change::mended;
}

Properties ComparisonResult::with(Change change) const {
  Properties found;
  for (const ComparedProperty& row : properties) {
    if (row.change() == change) found.insert(row.property);
  }
  return found;
}

Verdict ComparisonResult::verdict() const {
  return with(Change::broken).empty() ? Verdict::pass : Verdict::violation;
}

ComparisonResult compare(const Comparison& comparison) {
  check_comparable(comparison);
  const Effort& effort = comparison.effort;
  std::array sides{Survey(comparison, comparison.from), Survey(comparison, comparison.to)};
  run_tasks(sides.size(), effort.jobs, [&](std::size_t side) { sides[side].search(); });
  for (Survey& side : sides) side.exhaust();
  cross_examine(sides[0], sides[1]);
  for (Survey& side : sides) side.prove();

  ComparisonResult result;
  std::vector<Case> leads;
  for (const Property property : comparison.properties& comparable_properties) {
    const ComparedProperty& row = result.properties.emplace_back(
        ComparedProperty{property, sides[0].standing(property), sides[1].standing(property)});
    if (row.change() == Change::unchanged) continue;
    leads.push_back(sides[row.change() == Change::broken ? 1 : 0].counterexamples().at(property));
  }

  Scope shared = scope_for(comparison.from, comparison.settings, comparison.faults);
  shared.steps = shared.steps | model::possible_steps(comparison.to.rules);
  shared.elr_possible = shared.elr_possible && supports_elr(comparison.to);
  Effort brief = effort;
  brief.runs = std::min(effort.runs.value_or(parting_runs), parting_runs);
  brief.seconds.reset();
  result.parting = find_parting(comparison.from, comparison.to, shared, brief, leads);
  result.from_costs = measure_costs(comparison.from.rules, shared, effort.seed);
  result.to_costs = measure_costs(comparison.to.rules, shared, effort.seed);
  return result;
}

}  // namespace tidemark
