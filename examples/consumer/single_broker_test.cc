#include "single_broker.h"

#include "tidemark/properties/embed/gtest.h"

namespace {

TEST(SingleBroker, KeepsKafkasPromises) { EXPECT_TRUE(tidemark::holds<SingleBroker>()); }

// Forgets that a batch can hold several records.
class CountsBatches : public SingleBroker {
  tidemark::Offset committed_by(const tidemark::Batch& batch) const override {
    return batch.base_offset + 1;
  }
};

TEST(SingleBroker, MistakeIsFoundAndItsTraceShowsTheFix) {
  const auto outcome = tidemark::embed::check([] { return std::make_unique<CountsBatches>(); });
  ASSERT_FALSE(outcome.passed);
  ASSERT_NE(outcome.trace, "") << outcome.report;
  EXPECT_FALSE(tidemark::replays<CountsBatches>(outcome.trace));
  EXPECT_TRUE(tidemark::replays<SingleBroker>(outcome.trace));
}

}  // namespace
