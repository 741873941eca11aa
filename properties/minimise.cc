#include "tidemark/properties/minimise.h"

#include <chrono>

#include "tidemark/properties/run.h"
#include "tidemark/shrinkers/shrink.h"

namespace tidemark {

Trace minimise(const Trace& failing, const Violation& violation, Target* target,
               const MinimiseOptions& options) {
  RunOptions run = RunOptions::of(failing);
  run.faults = options.faults;
  if (violation.property != Property::refines_spec) run.properties.erase(Property::refines_spec);
  Runner runner(run, target);
  const StillFails still_fails = [&](const Case& candidate) -> std::optional<Case> {
    if (candidate.settings.eligible_leader_replicas && !supports_elr(failing.protocol)) return {};
    runner.play(candidate.settings, candidate.steps);
    if (!runner.violation() || !same_failure(*runner.violation(), violation)) return {};
    return Case{candidate.settings, runner.taken()};
  };
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(options.seconds);
  const auto must_stop = [&] {
    return std::chrono::steady_clock::now() >= deadline ||
           (options.interrupted && options.interrupted());
  };
  const Case best =
      shrink({failing.settings, failing.steps}, still_fails,
             {options.fixed, runner.supported_steps(), !options.slow_target, must_stop});
  return {failing.story,       failing.protocol,   best.settings,
          failing.assumptions, failing.properties, best.steps};
}

}  // namespace tidemark
