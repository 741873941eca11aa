#include "tidemark/properties/search.h"

#include <fmt/core.h>
#include <rapidcheck/Gen.h>
#include <rapidcheck/Random.h>
#include <rapidcheck/Shrinkable.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/shrinkable/Create.h>

#include "tidemark/properties/minimise.h"
#include "tidemark/properties/recovery.h"

namespace tidemark {
namespace {

// Refinement costs several times what the rest of a step does, so it follows one run in this many.
constexpr std::uint64_t refined_run_interval = 10;

Scope scope_of(const Campaign& campaign, const Runner& runner, const Target* target) {
  const Capabilities capabilities = target == nullptr ? Capabilities{} : target->capabilities();
  return {.settings = fixed_settings(campaign.settings, &capabilities),
          .faults = campaign.faults,
          .steps = runner.supported_steps() & model::possible_steps(campaign.protocol.rules),
          .elr_possible = supports_elr(campaign.protocol)};
}

}  // namespace

SettingChoices fixed_settings(SettingChoices chosen, const Capabilities* capabilities) {
  if (capabilities == nullptr) return chosen;
  const auto merge = [&](auto member, std::string_view key) {
    const auto& supported = capabilities->settings.*member;
    if (!supported) return;
    if (chosen.*member && chosen.*member != supported) {
      throw InputError(
          fmt::format("the target supports only one value of {}; leave it unset", key));
    }
    chosen.*member = supported;
  };
  merge(&SettingChoices::brokers, "brokers");
  merge(&SettingChoices::replication_factor, "replication.factor");
  merge(&SettingChoices::min_insync_replicas, "min.insync.replicas");
  merge(&SettingChoices::unclean_leader_election, "unclean.leader.election.enable");
  merge(&SettingChoices::eligible_leader_replicas, "eligible.leader.replicas.version");
  merge(&SettingChoices::replica_lag_time_max_ms, "replica.lag.time.max.ms");
  merge(&SettingChoices::replica_lag_max_messages, "replica.lag.max.messages");
  merge(&SettingChoices::segment_batches, "segment.batches");
  merge(&SettingChoices::acks, "acks");
  return chosen;
}

Search::Search(const Campaign& campaign, Target* target)
    : campaign_(campaign),
      target_(target),
      runner_({campaign.protocol.rules, campaign.properties, campaign.assumptions, campaign.faults},
              target),
      scope_(scope_of(campaign, runner_, target)) {}

rc::Gen<std::optional<Found>> Search::runs() {
  using Value = std::optional<Found>;
  return [this](rc::Random random, int /*size*/) {
    return rc::shrinkable::shrink(
        [found = run_with(random.next())] { return found; },
        [this](const Value& found) {
          if (!found) return rc::Seq<rc::Shrinkable<Value>>();
          const MinimiseOptions options{scope_.settings, campaign_.faults, campaign_.target.slow,
                                        campaign_.shrink_seconds};
          const Trace shrunk = minimise(found->trace, found->violation, target_, options);
          runner_.play(shrunk.settings, shrunk.steps);
          return rc::seq::just(rc::shrinkable::just(
              Value({shrunk, runner_.violation().value_or(found->violation)})));
        });
  };
}

std::optional<Found> Search::run(std::uint64_t number) {
  return runs()(rc::Random({campaign_.seed, number, 0, 0})).value();
}

std::optional<Found> Search::run_with(std::uint64_t dice_seed) {
  Dice dice(dice_seed);
  const std::optional<Trace>& prefix = campaign_.prefix;
  const Settings settings = prefix ? prefix->settings : draw_settings(dice, scope_);
  runner_.start(settings, dice.bits() % refined_run_interval == 0);
  if (prefix) {
    for (const Step& step : prefix->steps) runner_.take(step);
  }
  generate_steps(dice, scope_, campaign_.steps_per_run, runner_);
  ++runs_;
  excused_ += runner_.excused() ? 1 : 0;
  if (!runner_.violation()) return std::nullopt;
  return Found{{.protocol = campaign_.protocol,
                .settings = settings,
                .assumptions = campaign_.assumptions,
                .properties = campaign_.properties,
                .steps = runner_.taken()},
               *runner_.violation()};
}

Tally Search::tally() const {
  const RunCounts& counts = runner_.counts();
  return {runs_, counts.steps, counts.steps_under_assumptions, counts.steps_refined, excused_};
}

ProbeCounts Search::probes() const {
  ProbeCounts probes = target_ == nullptr ? ProbeCounts{} : target_->probes();
  if (target_ != nullptr && !campaign_.properties.contains(Property::lock_step)) return probes;
  for (int index = 0; index < model::event_count; ++index) {
    probes[std::string(name(static_cast<model::Event>(index)))] = runner_.counts().events[index];
  }
  return probes;
}

}  // namespace tidemark
