#include "tidemark/spec/vocabulary/promises.h"

#include <fmt/core.h>

#include "tidemark/spec/vocabulary/step.h"

namespace tidemark {

std::span<const Name> names_of(Property) {
  static constexpr std::array<Name, every_property.size()> all{{
      {"target-survives", "The target takes every step without crashing or hanging"},
      {"lock-step", "After every step the target shows what the model shows"},
      {"acked-durable",
       "A record acknowledged under acks=all, or read by a consumer, is on every later leader"},
      {"offset-order", "Log start <= HW <= LEO, and epochs rise along the log and the epoch cache"},
      {"one-leader-per-epoch",
       "At most one broker leads in a leader epoch, and the controller's epochs never fall"},
      {"controller-shape",
       "The leader and the ISR are active replicas, and the ELR is apart from the ISR"},
      {"leader-append-only", "A sitting leader removes no record, and its HW never falls"},
      {"log-matching", "Two logs with the same epoch at an offset are equal up to it"},
      {"candidate-completeness",
       "Every running, registered member of the ISR or ELR holds every committed record"},
      {"committed-stable",
       "One offset commits one record, and every HW covers committed records only"},
      {"quorum-superset",
       "The current leader waits for every replica that the controller could elect"},
      {"min-copies", "A record commits only once min ISR replicas have held it"},
      {"acked-min-copies", "acks=all succeeds only once min ISR replicas have held the record"},
      {"latest-monotonic", "The latest offset that clients are told never falls"},
      {"every-ack-durable",
       "Opt-in: a record acknowledged under acks=1 is on every later leader too"},
      {"leader-elected", "Once faults stop, a partition with an electable replica gets a leader"},
      {"logs-converge",
       "Once faults stop, every running follower's log comes to equal the leader's"},
      {"isr-rejoin", "Once faults stop, every running follower joins the ISR"},
      {"laggard-evicted",
       "The lag timer proposes to remove a follower that is behind and has been silent too long"},
      {"hw-progress",
       "Once faults stop, every record commits if the ISR meets its minimum, and followers learn "
       "so"},
      {"produce-answered",
       "Every write under acks=1 or acks=all gets one reply, unless its broker stops"},
      {"reassignment-ends", "Once faults stop, a reassignment whose new replicas are up finishes"},
      {"hw-not-stalled", "The HW waits for no replica that may not join the ISR"},
      {"isr-stable",
       "A follower admitted to an ISR below its minimum is not evicted again before any time has "
       "passed"},
      {"refines-spec", "Each step of the model is a sequence of steps of the proved specification"},
  }};
  return all;
}

std::span<const Name> names_of(Assumption) {
  static constexpr std::array<Name, 4> all{{
      {"clean-elections", "No unclean election of any kind"},
      {"durable-storage",
       "No replica that has lost committed records is left as the last ISR member or elected as "
       "the last known leader"},
      {"restart-budget", "At most min ISR - 1 unclean restarts"},
      {"no-forced-election",
       "No unclean election by setting or on request; the last known leader may be elected"},
  }};
  return all;
}

std::span<const Name> names_of(Fault) {
  static constexpr std::array<Name, fault_count> all{{
      {"crash", "A broker's process dies; what it wrote survives"},
      {"power-loss", "A broker's machine loses power, and with it unflushed records"},
      {"disk-loss", "A broker loses its whole disk"},
      {"clean-stop", "A broker stops cleanly, with or without a controlled shutdown"},
      {"pause", "A broker freezes, as in a long garbage collection"},
      {"network", "A message is lost, or a broker is cut off from the others"},
      {"fence", "The controller fences a healthy broker"},
      {"preferred-election", "Leadership moves back to the preferred replica"},
      {"unclean-election", "An operator forces an unclean election"},
      {"reassign", "The partition moves to other replicas, or the move is cancelled"},
      {"retention", "Old segments expire, or a client deletes records"},
  }};
  return all;
}

FaultLimits FaultLimits::all() {
  FaultLimits limits;
  limits.limits_.fill(unlimited);
  return limits;
}

FaultLimits FaultLimits::parse(std::string_view list) {
  FaultLimits limits;
  if (list == "none") return limits;
  if (list == "all") return all();
  const std::vector<std::string_view> items = split_list(list);
  if (items.empty()) throw InputError("the list of faults is empty; name some, or write none");
  for (const std::string_view item : items) {
    const std::size_t colon = item.find(':');
    const auto fault = parse_named<Fault>("fault", item.substr(0, colon));
    limits[fault] = colon == std::string_view::npos
                        ? unlimited
                        : static_cast<std::int32_t>(
                              parse_integer(fmt::format("the limit of fault {}", name(fault)),
                                            item.substr(colon + 1), 0, unlimited));
  }
  return limits;
}

std::string to_text(const FaultLimits& limits) {
  std::string text;
  for (int index = 0; index < fault_count; ++index) {
    const auto fault = static_cast<Fault>(index);
    if (limits[fault] == 0) continue;
    text.append(text.empty() ? "" : ",").append(name(fault));
    if (limits[fault] != unlimited) text += fmt::format(":{}", limits[fault]);
  }
  return text.empty() ? "none" : text;
}

}  // namespace tidemark
