#include "tidemark/analysis/hunt.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "tidemark/properties/scout.h"
#include "tidemark/properties/search.h"

namespace tidemark {
namespace {

constexpr int foothold_percent = 80;

}  // namespace

// Starts most runs from rare states that earlier ones reached, whichever trial they served.
class Hunt::Guide final : public Stage {
 public:
  void run(Trial& trial, Dice& dice, const Scope& scope, int length) {
    trial_ = &trial;
    if (runs_++ % block_runs == 0) scout_.forget_everything();
    const std::optional<Foothold> foothold =
        dice.percent(foothold_percent) ? scout_.choose_foothold(dice) : std::nullopt;
    trial.start(foothold ? foothold->settings : draw_settings(dice, scope));
    scout_.begin_run(foothold ? foothold->steps : std::span<const Step>());
    if (!trial.found()) generate_steps(dice, scope, foothold ? (length + 4) / 5 : length, scout_);
    scout_.end_run();
  }

  bool attempt(Step step) override { return trial_->attempt(step); }
  const Settings& settings() const override { return trial_->settings(); }
  const Observation& seen() const override { return trial_->seen(); }
  const model::Conditions& conditions() const override { return trial_->conditions(); }
  bool keeps_assumptions() const override { return trial_->keeps_assumptions(); }

 private:
  Trial* trial_ = nullptr;
  Scout scout_{*this};
  std::uint64_t runs_ = 0;
};

Effort Effort::share(std::size_t searches, std::uint64_t default_runs) const {
  Effort one = *this;
  if (seconds) {
    const auto at_once = std::min<std::size_t>(jobs, searches);
    one.seconds = *seconds * static_cast<double>(at_once) / static_cast<double>(searches);
  } else {
    one.runs = runs.value_or(default_runs);
  }
  return one;
}

bool Trial::play(const Case& run) {
  start(run.settings);
  for (const Step& step : run.steps) {
    if (found()) break;
    attempt(step);
  }
  return found();
}

Scope scope_for(const Protocol& protocol, const SettingChoices& settings,
                const FaultLimits& faults) {
  return {settings, faults, model::possible_steps(protocol.rules), supports_elr(protocol)};
}

Hunt::Hunt(const Scope& scope, Effort effort, std::optional<Case> opening)
    : scope_(scope),
      effort_(std::move(effort)),
      opening_(std::move(opening)),
      guide_(std::make_unique<Guide>()) {}

Hunt::~Hunt() = default;

bool Hunt::is_spent() const {
  if (effort_.runs && runs_ >= *effort_.runs) return true;
  if (!effort_.seconds) return !effort_.runs;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_;
  return runs_ > 0 && spent.count() >= *effort_.seconds;
}

std::optional<Case> Hunt::next(Trial& trial) {
  while (!is_spent()) {
    Dice dice(Dice(effort_.seed).bits() + runs_++);
    if (opening_) {
      Case begun = *opening_;
      if (dice.percent(40))
        begun.steps.resize(dice.below(static_cast<int>(begun.steps.size()) + 1));
      if (!trial.play(begun)) generate_steps(dice, scope_, effort_.steps_per_run, trial);
    } else {
      guide_->run(trial, dice, scope_, effort_.steps_per_run);
    }
    if (trial.found()) return trial.taken();
  }
  return std::nullopt;
}

Case shrunk(Trial& trial, const Case& run, const Scope& scope) {
  const StillFails still_found = [&](const Case& candidate) -> std::optional<Case> {
    if (candidate.settings.eligible_leader_replicas && !scope.elr_possible) return std::nullopt;
    return trial.play(candidate) ? std::optional(trial.taken()) : std::nullopt;
  };
  return shrink(run, still_found,
                {.fixed = scope.settings, .steps = scope.steps, .must_stop = [] { return false; }});
}

void expect_at_end(Trace& trace, const Observation& seen, Field field, BrokerId broker) {
  trace.expectations.push_back(
      {trace.steps.size(), field, broker, field_text(seen, field, broker)});
}

Playback keep(const Trace& trace, const Effort& effort, std::string_view stem) {
  const std::string path =
      effort.out_directory.empty() ? "" : save_trace(trace, effort.out_directory, stem);
  return replay(trace, nullptr, DisabledSteps::refuse, path);
}

void run_tasks(std::size_t count, int jobs, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) task(index);
  };
  std::vector<std::future<void>> others;
  for (std::size_t job = 1; job < std::min<std::size_t>(jobs, count); ++job) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace tidemark
