// The shortest run is often another story altogether: a reassignment, say, where the run in hand
// has a crash and a restart. So the search keeps the shortest run of each story, and varies each in
// turn, the shorter ones more often.
#include "tidemark/properties/anneal.h"

#include <algorithm>
#include <map>

#include "tidemark/properties/variation.h"
#include "tidemark/shrinkers/edits.h"

namespace tidemark {
namespace {

constexpr int regrowth_percent = 15;  // of the work
constexpr int leap_percent = 70;      // of the other rounds; the rest are walks
constexpr int climb_percent = 50;     // that a walk accepts one more step
constexpr std::size_t climb_steps_max = 5;
constexpr std::size_t leap_steps_max = 10;
constexpr std::size_t variations_per_step = 10;  // in a round
// A story that is a tenth longer gets half as many rounds.
constexpr int length_weight = 7;

// How many steps to take without success before giving up. A long result is both harder to read
// and less likely to be the shortest, so it is worth much more time.
std::uint64_t fruitless_work_max(std::size_t length) {
  constexpr std::size_t readable = 15;
  const std::size_t base = std::min(length, readable);
  return std::uint64_t{2000} * base * base << std::min<std::size_t>(length - base, 3);
}

// The size of the cluster, and the kinds of step.
using Story = std::tuple<int, int, std::uint64_t>;

Story story_of(const Case& run) {
  StepKinds kinds;
  for (const Step& step : run.steps) kinds.insert(step.kind);
  return {run.settings.brokers, run.settings.replication_factor, kinds.bits()};
}

struct Telling {
  Case run;
  int rounds = 0;  // since it last got shorter

  double cost() const {
    double cost = rounds + 1;
    for (int power = 0; power < length_weight; ++power) {
      cost *= static_cast<double>(run.steps.size());
    }
    return cost;
  }
};

// Whether the kinds of the theme's steps all stand in the run, in their order.
bool contains(const Schedule& run, const Schedule& theme) {
  auto rest = theme.begin();
  for (const Step& step : run) {
    if (rest != theme.end() && rest->kind == step.kind) ++rest;
  }
  return rest == theme.end();
}

class Annealer {
 public:
  Annealer(const Case& failing, const Goal& goal, Runner& runner)
      : goal_(goal), runner_(runner), start_(runner.counts().steps), best_(failing) {
    keep(failing);
  }

  Case run(int patience) {
    std::uint64_t regrowth_work = 0;
    while (best_.steps.size() > 1 && !must_stop() &&
           (work() - improved_at_) * 100 < fruitless_work_max(best_.steps.size()) * patience) {
      if (const std::uint64_t before = work(); regrowth_work * 100 < before * regrowth_percent) {
        regrow();
        regrowth_work += work() - before;
      } else if (dice_.percent(leap_percent)) {
        leap(choose_theme());
      } else {
        walk(choose_theme());
      }
    }
    return best_;
  }

 private:
  std::uint64_t work() const { return runner_.counts().steps - start_ + runs_; }
  bool must_stop() const { return goal_.options.must_stop && goal_.options.must_stop(); }
  Case last_run() const { return {runner_.settings(), runner_.taken()}; }

  void keep(const Case& failing) {
    Telling& known = stories_.try_emplace(story_of(failing), Telling{failing}).first->second;
    if (failing.steps.size() < known.run.steps.size()) known.rounds = 0;
    if (failing.steps.size() <= known.run.steps.size()) known.run = failing;
    if (failing.steps.size() >= best_.steps.size()) return;
    best_ = failing;
    improved_at_ = work();
  }

  Case choose_theme() {
    const auto cost = [](const auto& entry) { return entry.second.cost(); };
    Telling& chosen = std::ranges::min_element(stories_, {}, cost)->second;
    ++chosen.rounds;
    return chosen.run;
  }

  bool variation_fails(const Case& theme, Variation variation) {
    ++runs_;
    return !must_stop() && play_variation(dice_, goal_, theme, variation, runner_) &&
           goal_.is_met(runner_);
  }

  // Many small changes in a row, each to a run that still fails and may be a little longer.
  void walk(Case run) {
    const std::size_t length = run.steps.size();
    for (std::size_t left = variations_per_step * length; left > 0; --left) {
      std::size_t steps_max = run.steps.size();
      while (steps_max < length + climb_steps_max && dice_.percent(climb_percent)) ++steps_max;
      if (variation_fails(run, {.steps_max = steps_max})) run = last_run();
      if (run.steps.size() < length) break;
    }
    keep(trimmed(std::move(run)));
  }

  // Large changes, each made to the theme itself.
  void leap(const Case& theme) {
    const std::size_t length = theme.steps.size();
    for (std::size_t left = variations_per_step * length / 2; left > 0; --left) {
      if (!variation_fails(theme, {.steps_max = length + leap_steps_max, .bold = true})) continue;
      // Trimming a run that contains its theme would only give the theme back.
      if (!contains(runner_.taken(), theme.steps)) keep(trimmed(last_run()));
    }
  }

  // Lets the generator go on from some point of the best run.
  void regrow() {
    ++runs_;
    const int length = static_cast<int>(best_.steps.size());
    const int kept = dice_.below(length);
    runner_.play(best_.settings, {best_.steps.begin(), best_.steps.begin() + kept});
    Scope scope = goal_.scope;
    if (best_.steps.back().kind == StepKind::settle) scope.steps.insert(StepKind::settle);
    generate_steps(dice_, scope, 3 * length - kept, runner_);
    if (goal_.is_met(runner_)) keep(trimmed(last_run()));
  }

  // The cheapest of the passes: they run thousands of times here.
  Case trimmed(Case run) {
    for (std::size_t before = 0; before != run.steps.size();) {
      before = run.steps.size();
      for (BrokerId id = run.settings.brokers; id > 0; --id) {
        adopt(run, shrinkers::without_broker(run, id));
      }
      if (before > best_.steps.size() + climb_steps_max) remove_spans(run, 3);
      remove_spans(run, 1);
    }
    return run;
  }

  void remove_spans(Case& run, std::size_t span) {
    for (std::size_t index = 0; index + span < run.steps.size();) {
      if (!adopt(run, shrinkers::without_range(run, index, index + span))) ++index;
    }
  }

  bool adopt(Case& run, const Case& candidate) {
    ++runs_;
    if (must_stop() || !shrinkers::is_allowed(candidate, run, goal_.options)) return false;
    std::optional<Case> failing = goal_.is_met_by(candidate, runner_);
    if (failing) run = std::move(*failing);
    return failing.has_value();
  }

  const Goal& goal_;
  Runner& runner_;
  const std::uint64_t start_;
  Dice dice_{0};
  Case best_;
  std::map<Story, Telling> stories_;
  std::uint64_t runs_ = 0;
  std::uint64_t improved_at_ = 0;
};

}  // namespace

Case anneal(const Case& failing, const Goal& goal, Runner& runner, int patience) {
  return Annealer(failing, goal, runner).run(patience);
}

}  // namespace tidemark
