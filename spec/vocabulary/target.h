// The interface behind which an implementation is checked.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "tidemark/spec/vocabulary/fields.h"
#include "tidemark/spec/vocabulary/settings.h"
#include "tidemark/spec/vocabulary/step.h"

namespace tidemark {

// What a target can do. The generator keeps to it, and the result says what was left out.
struct Capabilities {
  StepKinds steps = target_step_kinds;
  Fields fields = every_field;  // at least required_fields; the rest stay at their defaults
  SettingChoices settings;      // those for which it supports one value only
  std::string protocol;         // the preset that it claims to follow, if any
};

// The target died, hung or answered nonsense during a reset or step. That fails the run, which is
// then shrunk like any other. The next reset must start the target afresh.
class TargetFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The target cannot be used at all, so nothing is known about it.
class TargetUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// How often each rare event happened, by name.
using ProbeCounts = std::map<std::string, std::uint64_t>;

// A cluster with one partition, and its network and clock. Steps alone decide what it does.
// The observation that a call returns stays valid until the next call.
class Target {
 public:
  virtual ~Target() = default;

  virtual Capabilities capabilities() const { return {}; }

  // Boots a new cluster: every broker serving, every replica in the ISR, b1 leading epoch 0.
  virtual const Observation& reset(const Settings& settings) = 0;

  // Takes a step that is enabled, and of a kind that the target supports.
  virtual const Observation& step(const Step& step) = 0;

  // Rare events inside the target since it was made.
  virtual ProbeCounts probes() const { return {}; }
};

using TargetFactory = std::function<std::unique_ptr<Target>()>;

}  // namespace tidemark
