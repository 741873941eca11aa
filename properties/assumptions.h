// Notices when a run breaks an assumption. Each is kept as narrow as it can be, since an excuse
// can hide a bug.
#pragma once

#include <vector>

#include "tidemark/properties/history.h"
#include "tidemark/spec/vocabulary/promises.h"
#include "tidemark/spec/vocabulary/settings.h"

namespace tidemark {

struct LostBatch {
  BrokerId broker = no_broker;
  WriteId write = 0;
  Offset offset = 0;
  // The replica has since been the only candidate for leader. A deposed leader can commit the
  // batch even after that.
  bool stood_last = false;
};

struct AssumptionWatch {
  Assumptions broken;
  std::vector<LostBatch> lost;  // by power or disk loss, and not fetched again
  BrokerSet lost_storage;       // stopped by power or disk loss
  BrokerSet stopped_uncleanly;
  int unclean_restarts = 0;
  int replicas_least = brokers_max;  // records committed then had only that min ISR's copies

  void reset();

  // Call first in each step, while `history` still remembers the state before it.
  void note_step(const Settings& settings, const Step& step, const ControllerView& before,
                 const Observation& seen, const History& history);
  // Call once `history` has taken in the step.
  void note_commits(const Settings& settings, const Observation& seen, const History& history);

 private:
  void note_restart(BrokerId broker, const BrokerView& view, const History& history);
  void note_controller_change(const Settings& settings, const Step& step,
                              const ControllerView& before, const ControllerView& after);
  void mark_standing_last(BrokerId broker);
};

}  // namespace tidemark
