// The safety properties. docs/properties.md states each; safety.cc checks those about committed
// records, log_checks.cc those about single logs, and controller_checks.cc the rest.
#pragma once

#include "tidemark/properties/assumptions.h"
#include "tidemark/properties/findings.h"
#include "tidemark/properties/history.h"

namespace tidemark {

// A plain value, so that exhaustive search can copy it with the model's state.
struct SafetyChecker {
  Settings settings;
  Assumptions kept;
  History history;
  AssumptionWatch assumptions;
  ControllerView controller;  // before the step
  // Indexed by leader epoch: who has led in it, and where its last batch ends.
  struct EpochRecord {
    BrokerId leader = no_broker;
    Offset end_offset = 0;
  };
  std::vector<EpochRecord> epochs;
  // The highest answer to a latest-offset query, and the newest epoch that gave one.
  Offset latest_offset = 0;
  Epoch latest_epoch = 0;

  void start(const Settings& run_settings, Assumptions kept_assumptions, const Observation& seen);

  // `touched` are the brokers whose views may have changed. It sets findings.excusing.
  void check(const Step& step, const Observation& seen, BrokerSet touched, Findings& findings);

  Assumptions broken_assumptions() const { return assumptions.broken & kept; }
};

// The properties that cannot be checked on a target that shows only `fields`.
Properties properties_needing_more_than(Fields fields);

}  // namespace tidemark
