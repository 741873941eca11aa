#include "tidemark/analysis/advise.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace tidemark {
namespace {

constexpr std::uint64_t default_runs = 4'000;  // for each harm on each rung
// About how often each harm on each rung is sought: under two protocols, and for remedies.
constexpr std::size_t searches_per_harm = 4;
constexpr std::uint64_t onward_runs = 500;
constexpr int onward_steps = 60;
constexpr int near_misses_max = 5;
constexpr std::uint64_t race_search_factor = 4;

constexpr std::array<Harm, 2> harms{Harm::loses_acknowledged, Harm::loses_read};

// No reply tells of a write under acks=0, so it is followed as one under acks=1, which takes the
// same path through the cluster.
Acks observable(Acks acks) { return acks == Acks::none ? Acks::leader : acks; }

SettingChoices choices_of(const Configuration& configuration) {
  SettingChoices choices{.acks = observable(configuration.acks)};
  for (const auto& [key, value] : setting_values(configuration.settings)) {
    set_setting(choices, key, value);
  }
  return choices;
}

Scope scope_of(const Configuration& configuration, const Rules& rules, const FaultLimits& faults) {
  // These lose no record, and would dilute the search.
  constexpr StepKinds idle{StepKind::consume, StepKind::latest_offset, StepKind::settle,
                           StepKind::produce_timeout};
  return {choices_of(configuration), faults, model::possible_steps(rules) - idle};
}

// Some races need only delay to leave an electable replica without a committed record. One search
// for that serves every rung.
std::optional<Case> find_race(const Configuration& configuration, Effort effort) {
  const Rules& rules = configuration.protocol.rules;
  if (rules == Rules{}) return std::nullopt;
  if (effort.runs) effort.runs = std::max(*effort.runs, *effort.runs * race_search_factor);
  const Scope scope = scope_of(configuration, rules, FaultLimits::none());
  Trial trial({rules, {Property::candidate_completeness}, {}, scope.faults});
  const std::optional<Case> found = Hunt(scope, effort).next(trial);
  return found ? std::optional(shrunk(trial, *found, scope)) : std::nullopt;
}

// One harm on one rung.
class Inquiry {
 public:
  Inquiry(const Configuration& configuration, const Rung& rung, Harm harm, const Effort& effort)
      : configuration_(configuration), rung_(rung), harm_(harm), effort_(effort) {}

  bool settings_allow_it() { return seek(Rules{}).has_value(); }

  // `race` is a run in which the protocol has come near a loss without any fault.
  Risk assess(const std::optional<Case>& race) {
    const Rules& rules = configuration_.protocol.rules;
    std::optional<Case> loss = seek(Rules{});
    const bool allowed = loss.has_value();
    if (!allowed && race) loss = seek_onward(rules, *race);
    if (rules != Rules{} && (!loss || !trial(rules).play(*loss))) loss = seek(rules);
    if (!loss) return {.runs = runs_};
    HarmTrial released = trial(rules);
    released.play(*loss);
    const Case small = shrunk(released, released.taken(), scope(rules));
    std::vector<std::string> missing = allowed ? std::vector<std::string>{} : blame(small);
    if (missing.empty()) return {.allowed = kept(small), .runs = runs_};
    return {.race = Race{std::move(missing), kept(small)}, .runs = runs_};
  }

 private:
  Property property() const {
    const bool weak = harm_ == Harm::loses_acknowledged && configuration_.acks != Acks::all;
    return weak ? Property::every_ack_durable : Property::acked_durable;
  }

  HarmTrial trial(const Rules& rules, Properties besides = {}) const {
    return {rules, rung_, configuration_.settings, besides.with(property()), harm_};
  }

  Scope scope(const Rules& rules) const {
    return scope_of(configuration_, rules, rung_.limits(configuration_.settings));
  }

  std::optional<Case> seek_onward(const Rules& rules, const Case& opening) const {
    HarmTrial loss = trial(rules);
    const Effort onward{.seed = effort_.seed, .runs = onward_runs, .steps_per_run = onward_steps};
    return Hunt(scope(rules), onward, opening).next(loss);
  }

  // A race needs many coincidences. A run in which an electable replica lacks a committed record
  // has had most of them, so the search goes on from there.
  std::optional<Case> seek(const Rules& rules) {
    HarmTrial loss = trial(rules);
    HarmTrial near_miss = trial(rules, {Property::candidate_completeness});
    Hunt hunt(scope(rules), effort_);
    std::optional<Case> found;
    for (int misses = 0; !found; ++misses) {
      const std::optional<Case> lead = hunt.next(misses < near_misses_max ? near_miss : loss);
      if (!lead) break;
      found = loss.play(*lead) ? loss.taken()
                               : seek_onward(rules, shrunk(near_miss, *lead, scope(rules)));
    }
    runs_ = hunt.runs();
    return found;
  }

  // Gives the protocol each rule of `hardened` with which the run still loses. The rest it needs.
  std::vector<std::string> blame(const Case& run) const {
    Rules rules = configuration_.protocol.rules;
    for (bool progress = true; progress;) {
      progress = false;
      for (const std::string& change : rule_changes(rules, Rules{})) {
        Rules stricter = rules;
        set_rule(stricter, change);
        if (!is_possible(stricter) || !trial(stricter).play(run)) continue;
        rules = stricter;
        progress = true;
      }
    }
    return rule_changes(Rules{}, rules);
  }

  static bool is_possible(const Rules& rules) {
    try {
      check_possible(rules);
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  Playback kept(const Case& run) const {
    const bool read = harm_ == Harm::loses_read;
    const Trace trace{
        .story = fmt::format("After {}, a record is gone that {}.", rung_.title,
                             read ? "a consumer has read" : "the leader has acknowledged"),
        .protocol = configuration_.protocol,
        .settings = run.settings,
        .assumptions = {},
        .properties = {property()},
        .steps = run.steps};
    return keep(trace, effort_, fmt::format("{}-{}", rung_.id, read ? "read" : "acked"));
  }

  const Configuration& configuration_;
  const Rung& rung_;
  Harm harm_;
  const Effort& effort_;
  std::uint64_t runs_ = 0;
};

std::vector<Finding> climb(const Configuration& configuration, const Effort& effort) {
  const std::optional<Case> race = find_race(configuration, effort);
  std::vector<Finding> findings(ladder().size());
  run_tasks(findings.size(), effort.jobs, [&](std::size_t index) {
    const Rung& rung = ladder()[index];
    Finding& finding = findings[index];
    finding.rung = &rung;
    finding.acknowledged =
        Inquiry(configuration, rung, Harm::loses_acknowledged, effort).assess(race);
    finding.read = Inquiry(configuration, rung, Harm::loses_read, effort).assess(race);
    const std::optional<Trace> stop = stop_writes(
        configuration.protocol, rung, configuration.settings, observable(configuration.acks));
    if (stop) finding.writes_stop = keep(*stop, effort, fmt::format("{}-writes", rung.id));
  });
  return findings;
}

bool allows(const Finding& finding, Harm harm) {
  return (harm == Harm::loses_read ? finding.read : finding.acknowledged).allowed.has_value();
}

// Each makes the configuration stricter. Of equally good ones, the first is named.
std::vector<std::string> possible_changes(const Configuration& configuration) {
  const Settings& settings = configuration.settings;
  const int replicas = settings.replication_factor;
  std::vector<std::string> changes;
  if (configuration.acks != Acks::all) changes.emplace_back("acks=all");
  if (settings.unclean_leader_election)
    changes.emplace_back("unclean.leader.election.enable=false");
  if (!settings.eligible_leader_replicas && supports_elr(configuration.protocol)) {
    changes.emplace_back("eligible.leader.replicas.version=1");
  }
  if (settings.min_insync_replicas < std::max(replicas, 2)) {
    changes.push_back(fmt::format("min.insync.replicas={}", settings.min_insync_replicas + 1));
  }
  if (replicas < brokers_max) {
    changes.push_back(fmt::format("replication.factor={}", std::max(replicas + 1, 3)));
  }
  return changes;
}

Configuration changed(Configuration configuration, const std::vector<std::string>& changes) {
  SettingChoices choices;
  for (const std::string_view change : changes) {
    const std::size_t equals = change.find('=');
    set_setting(choices, change.substr(0, equals), change.substr(equals + 1));
  }
  configuration.settings = apply_choices(configuration.settings, choices);
  configuration.acks = choices.acks.value_or(configuration.acks);
  return configuration;
}

class RemedySearch {
 public:
  RemedySearch(const Configuration& configuration, const Effort& effort, Advice& advice)
      : configuration_(configuration), effort_(effort), advice_(advice) {}

  // Tries single changes, then pairs and so on. Among as many, those that cure most come first.
  void run() {
    const std::vector<std::string> all = possible_changes(configuration_);
    for (int size = 1; size <= std::ssize(all) && !advice_.remedy; ++size) {
      std::vector<Candidate> candidates;
      for (unsigned chosen = 1; chosen < 1U << all.size(); ++chosen) {
        if (std::popcount(chosen) != size) continue;
        Candidate& candidate = candidates.emplace_back();
        for (std::size_t index = 0; index < all.size(); ++index) {
          if ((chosen >> index & 1U) != 0) candidate.changes.push_back(all[index]);
        }
      }
      run_tasks(candidates.size(), effort_.jobs,
                [&](std::size_t index) { count_cures(candidates[index]); });
      advice_.changes_tried += candidates.size();
      std::ranges::stable_sort(candidates, std::greater(), &Candidate::cures);
      for (const Candidate& candidate : candidates) {
        if (candidate.cures > 0 && !advice_.remedy) advice_.remedy = confirm(candidate.changes);
      }
    }
  }

 private:
  struct Candidate {
    std::vector<std::string> changes;
    int cures = 0;
  };

  void count_cures(Candidate& candidate) const {
    const Configuration stricter = changed(configuration_, candidate.changes);
    for (const Finding& finding : advice_.findings) {
      for (const Harm harm : harms) {
        if (!allows(finding, harm)) continue;
        if (!Inquiry(stricter, *finding.rung, harm, effort_).settings_allow_it()) ++candidate.cures;
      }
    }
  }

  // A remedy must allow no new loss anywhere on the ladder.
  std::optional<Remedy> confirm(const std::vector<std::string>& changes) const {
    const Configuration stricter = changed(configuration_, changes);
    Remedy remedy{changes};
    for (const Finding& finding : advice_.findings) {
      const Rung& rung = *finding.rung;
      bool cured = false;
      bool lossy = false;
      for (const Harm harm : harms) {
        const bool remains = Inquiry(stricter, rung, harm, effort_).settings_allow_it();
        if (remains && !allows(finding, harm)) return std::nullopt;
        cured = cured || (allows(finding, harm) && !remains);
        lossy = lossy || remains;
      }
      if (cured) remedy.cured.push_back(&rung);
      if (lossy) remedy.still_lossy.push_back(&rung);
      if (!finding.writes_stop &&
          stop_writes(stricter.protocol, rung, stricter.settings, observable(stricter.acks))) {
        remedy.newly_stopped.push_back(&rung);
      }
    }
    return remedy.cured.empty() ? std::nullopt : std::optional(std::move(remedy));
  }

  const Configuration& configuration_;
  const Effort& effort_;
  Advice& advice_;
};

}  // namespace

Advice advise(const Configuration& configuration, const Effort& effort) {
  check_possible(configuration.protocol, configuration.settings);
  const Effort each =
      effort.share(searches_per_harm * ladder().size() * harms.size(), default_runs);
  Advice advice{climb(configuration, each)};
  RemedySearch(configuration, each, advice).run();
  return advice;
}

}  // namespace tidemark
