// One process's share of a campaign: runs as a rapidcheck generator.
#pragma once

#include <cstdint>
#include <optional>

#include "tidemark/properties/campaign.h"
#include "tidemark/properties/generator.h"
#include "tidemark/properties/run.h"

namespace rc {
template <typename T>
class Gen;
}

namespace tidemark {

// A run that broke a promise, before shrinking.
struct Found {
  Trace trace;
  Violation violation;
};

class Search {
 public:
  // Both must outlive the search. `target` is nullptr for the model itself.
  Search(const Campaign& campaign, Target* target);

  // Each value is one run, checked as it is generated: what it found, if anything. A failing value
  // shrinks to the minimised trace.
  rc::Gen<std::optional<Found>> runs();

  // The run of that number under the campaign's seed, not shrunk.
  std::optional<Found> run(std::uint64_t number);

  Tally tally() const;
  ProbeCounts probes() const;
  Runner& runner() { return runner_; }

 private:
  std::optional<Found> run_with(std::uint64_t dice_seed);

  const Campaign& campaign_;
  Target* target_;
  Runner runner_;
  Scope scope_;
  std::uint64_t runs_ = 0;
  std::uint64_t excused_ = 0;
};

// The settings that the user fixed, and those that the target does. Throws InputError if they
// disagree. `capabilities` is nullptr for the model.
SettingChoices fixed_settings(SettingChoices chosen, const Capabilities* capabilities);

}  // namespace tidemark
