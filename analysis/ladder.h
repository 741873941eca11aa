// The faults that `advise` tries, and how each is played out.
#pragma once

#include "tidemark/analysis/hunt.h"

namespace tidemark {

struct Rung {
  // The ISR at the moment of the fault. Followers may lag out of it without any fault.
  enum class Isr : std::uint8_t { any, full, reduced, last };

  std::string_view id;
  std::string_view title;
  std::string_view faults;  // as --faults takes them
  StepKind strike;
  Isr isr = Isr::any;
  bool everywhere = false;  // the strike hits every broker at once

  FaultLimits limits(const Settings& settings) const;
};

std::span<const Rung> ladder();

enum class Harm : std::uint8_t { loses_acknowledged, loses_read };

// Seeks the harm under one rung's faults. No assumption excuses it.
class HarmTrial final : public Trial {
 public:
  HarmTrial(const Rules& rules, const Rung& rung, const Settings& settings, Properties properties,
            Harm harm);

  void start(const Settings& settings) override;
  using Trial::attempt;
  bool attempt(Step step) override;

 private:
  bool isr_suits_rung() const;
  void read_what_is_new();

  const Rung& rung_;
  Harm harm_;
  PerBroker<Offset> read_until_;
};

// A run in which no write succeeds while the rung's brokers are out, though all else goes well. The
// fault is tried on each replica in turn.
std::optional<Trace> stop_writes(const Protocol& protocol, const Rung& rung,
                                 const Settings& settings, Acks acks);

}  // namespace tidemark
