#include "tidemark/properties/campaign.h"

#include <fmt/core.h>

#include <algorithm>

#include "tidemark/properties/minimise.h"
#include "tidemark/properties/replay.h"
#include "tidemark/properties/search.h"
#include "tidemark/properties/spec_watcher.h"
#include "tidemark/properties/workers.h"

namespace tidemark {
namespace {

// After an interrupt the user is waiting, but a trace as found is hard to read.
constexpr double hurried_shrink_seconds = 2;

void check_limits(const Campaign& campaign) {
  if (campaign.jobs < 1 || campaign.jobs > jobs_max) {
    throw InputError(fmt::format("jobs is {}; give 1 to {}", campaign.jobs, jobs_max));
  }
  const Shard shard = campaign.shard;
  if (shard.index < 0 || shard.index >= shard.count) {
    throw InputError(fmt::format("there is no shard {}/{}; shards are numbered from 0 to N - 1",
                                 shard.index, shard.count));
  }
}

CampaignResult describe(const Campaign& campaign, const Target* target) {
  const Capabilities capabilities = target == nullptr ? Capabilities{} : target->capabilities();
  const Capabilities* limits = target == nullptr ? nullptr : &capabilities;
  const SettingChoices fixed = fixed_settings(campaign.settings, limits);
  check_possible(campaign.protocol,
                 campaign.prefix ? campaign.prefix->settings : apply_choices({}, fixed));

  const Capabilities complete;
  const Properties checked = checkable_properties(campaign.properties, limits);
  const Properties checkable =
      checkable_properties(campaign.properties, target == nullptr ? nullptr : &complete);
  if (checked.without(Property::target_survives).empty() && checked != campaign.properties) {
    throw InputError(
        fmt::format("{} cannot be checked on target {}; choose another --property or --target",
                    join_names(campaign.properties), campaign.target.name));
  }
  const StepKinds possible = model::possible_steps(campaign.protocol.rules) & target_step_kinds;
  return {.target = campaign.target.name,
          .protocol = campaign.protocol,
          .properties = properties_for_rules(checked, campaign.protocol.rules),
          .assumptions = campaign.assumptions,
          .faults = campaign.faults,
          .settings = fixed,
          .seed = campaign.seed,
          .steps_per_run = campaign.steps_per_run,
          .shard = campaign.shard,
          .left_out = {possible - capabilities.steps, every_field - capabilities.fields,
                       checkable - checked}};
}

// Turns what the workers saw into shrunk, saved failures.
class Examiner {
 public:
  Examiner(const Campaign& campaign, Target* target, CampaignResult& result)
      : campaign_(campaign), target_(target), result_(result) {}

  void examine(const Sighting& sighting) {
    const std::optional<Trace> found = trace_of(sighting);
    if (!found) {
      result_.problems.push_back(fmt::format(
          "{} in run {}, which passes when repeated, so its share of the runs is incomplete",
          sighting.death, sighting.run));
      return;
    }
    Playback playback = replay(*found, target_, DisabledSteps::skip);
    if (!playback.violation) return note_flaky(sighting, *found);
    const Violation violation = *playback.violation;
    for (Failure& known : result_.failures) {
      if (!same_failure(*known.playback.violation, violation)) continue;
      known.occurrences += sighting.occurrences;
      return;
    }
    Playback shrunk = replay(shrink_within_time(*found, violation), target_, DisabledSteps::skip);
    if (shrunk.violation) playback = std::move(shrunk);

    playback.trace.story = fmt::format(
        "{}: {}\nFound on target {} in run {} of seed {}.", name(playback.violation->property),
        playback.violation->message, campaign_.target.name, sighting.run, campaign_.seed);
    playback.path = save(playback.trace, name(playback.violation->property));
    name_target(playback, campaign_.target);
    result_.failures.push_back(
        {std::move(playback), sighting.run, found->steps.size(), sighting.occurrences});
  }

 private:
  std::optional<Trace> trace_of(const Sighting& sighting) {
    if (sighting.death.empty()) return parse_trace(sighting.trace_text, "a worker's trace");
    // The seed gives the dead worker's run again, this time on a target that may die.
    std::optional<Found> again = Search(campaign_, target_).run(sighting.run);
    return again ? std::optional(std::move(again->trace)) : std::nullopt;
  }

  Trace shrink_within_time(const Trace& found, const Violation& violation) {
    if (campaign_.shrink_seconds <= 0) return found;
    MinimiseOptions options{result_.settings, campaign_.faults, campaign_.target.slow,
                            campaign_.shrink_seconds, InterruptGuard::interrupted};
    if (InterruptGuard::interrupted()) {
      options.seconds = std::min(options.seconds, hurried_shrink_seconds);
      options.interrupted = nullptr;
    }
    return minimise(found, violation, target_, options);
  }

  void note_flaky(const Sighting& sighting, const Trace& found) {
    const std::string path = save(found, "flaky");
    result_.problems.push_back(fmt::format(
        "run {} broke {}, but passes on a fresh target, so steps alone do not decide what the "
        "target does{}",
        sighting.run, name(sighting.property), path.empty() ? "" : "; its trace is " + path));
  }

  std::string save(const Trace& trace, std::string_view stem) {
    if (campaign_.out_directory.empty()) return "";
    try {
      return save_trace(trace, campaign_.out_directory, stem);
    } catch (const InputError& error) {
      // The failure is still reported, with all its steps.
      result_.problems.emplace_back(error.what());
      return "";
    }
  }

  const Campaign& campaign_;
  Target* target_;
  CampaignResult& result_;
};

}  // namespace

CampaignResult run_campaign(const Campaign& campaign) {
  check_limits(campaign);
  const std::unique_ptr<Target> target = make_sturdy_target(campaign.target);
  CampaignResult result = describe(campaign, target.get());

  const InterruptGuard guard;
  Harvest harvest = run_workers(campaign);
  result.tally = harvest.tally;
  result.seconds = harvest.seconds;
  result.probes = std::move(harvest.probes);
  result.problems = std::move(harvest.problems);
  Examiner examiner(campaign, target.get(), result);
  for (const Sighting& sighting : harvest.sightings) {
    if (campaign.keep_going || result.failures.empty()) examiner.examine(sighting);
  }
  if (result.tally.steps == 0 && harvest.sightings.empty() && result.problems.empty()) {
    result.problems.emplace_back("no step was taken, so nothing was checked");
  }
  if (!result.failures.empty()) {
    result.verdict = Verdict::violation;
  } else if (result.problems.empty()) {
    result.verdict = Verdict::pass;
  }
  return result;
}

}  // namespace tidemark
