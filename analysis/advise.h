// What a configuration survives. docs/advise.md has the method.
#pragma once

#include "tidemark/analysis/ladder.h"

namespace tidemark {

struct Configuration {
  Protocol protocol;
  Settings settings;
  Acks acks = Acks::all;
};

// A loss that the protocol has only because it lacks rules of `hardened`.
struct Race {
  std::vector<std::string> missing_rules;  // as ID=VALUE, with the value that the loss needs
  Playback trace;
};

// The answer about one harm on one rung.
struct Risk {
  std::optional<Playback> allowed;  // a loss that remains with every rule of `hardened`
  std::optional<Race> race;         // sought only if the settings allow none
  std::uint64_t runs = 0;
};

struct Finding {
  const Rung* rung = nullptr;
  Risk acknowledged;
  Risk read;
  std::optional<Playback> writes_stop;
};

// It speaks of the losses that settings allow, not of races.
struct Remedy {
  std::vector<std::string> changes;  // as --set takes them
  std::vector<const Rung*> cured;    // of one harm at least
  std::vector<const Rung*> still_lossy;
  std::vector<const Rung*> newly_stopped;
};

struct Advice {
  std::vector<Finding> findings;  // one for each rung
  std::optional<Remedy> remedy;
  std::size_t changes_tried = 0;
};

// Throws InputError for a configuration that cannot exist.
Advice advise(const Configuration& configuration, const Effort& effort);

}  // namespace tidemark
