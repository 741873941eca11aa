// The smallest implementation worth checking: one broker, which commits whatever it appends.
#pragma once

#include "tidemark/spec/vocabulary/target.h"

class SingleBroker : public tidemark::Target {
 public:
  // Tidemark generates only these steps and settings, and compares only these fields.
  tidemark::Capabilities capabilities() const override {
    using tidemark::Field;
    using tidemark::StepKind;
    return {.steps = {StepKind::produce, StepKind::latest_offset},
            .fields = tidemark::required_fields.with(Field::reply_offset),
            .settings = {.brokers = 1, .replication_factor = 1}};
  }

  const tidemark::Observation& reset(const tidemark::Settings&) override {
    seen_ = {};
    seen_.controller.leader = id;
    seen_.controller.replicas = {id};
    seen_.controller.isr = {id};
    broker().status = tidemark::Status::serving;
    broker().role = tidemark::Role::leader;
    broker().leader = id;
    broker().leader_epoch = 0;
    return seen_;
  }

  const tidemark::Observation& step(const tidemark::Step& step) override {
    seen_.clear_replies();
    if (step.kind == tidemark::StepKind::produce) {
      produce(step);
    } else {
      seen_.reply.offset = broker().high_watermark;
    }
    return seen_;
  }

 protected:
  virtual tidemark::Offset committed_by(const tidemark::Batch& batch) const {
    return batch.end_offset();
  }

 private:
  static constexpr tidemark::BrokerId id = 1;

  tidemark::BrokerView& broker() { return seen_.brokers[id]; }

  void produce(const tidemark::Step& step) {
    const tidemark::Batch batch{
        .base_offset = broker().log_end_offset, .records = step.amount, .write = step.write};
    broker().batches.push_back(batch);
    broker().log_end_offset = batch.end_offset();
    broker().high_watermark = committed_by(batch);
    if (step.acks != tidemark::Acks::none) {
      seen_.produce_replies.push_back({.write = step.write, .offset = batch.base_offset});
    }
  }

  tidemark::Observation seen_;
};
