// The library and Apache Kafka open each other's data directories. These tests need Java, so they
// run only if TIDEMARK_KAFKA names a release.
#include <gtest/gtest.h>

#include <cstdlib>

#include "tidemark/adapters/native/native_target.h"
#include "tidemark/adapters/native/translate.h"
#include "tidemark/adapters/process/process_target.h"
#include "tidemark/adapters/process/wire.h"
#include "tidemark/impl/storage/log_directory.h"
#include "tidemark/impl/storage/posix_file_system.h"
#include "tidemark/spec/vocabulary/files.h"
#include "tidemark/spec/vocabulary/test_support.h"
#include "tidemark/spec/vocabulary/trace.h"

namespace tidemark {
namespace {

using native::require;

// Leaves b1 with two epochs, an indexed segment, a raised log start and an unflushed tail.
constexpr std::string_view history = R"(tidemark-trace 1
set replication.factor=1
set segment.batches=4
produce b1 records=2
produce b1
produce b1 records=4
fence b1
unfence b1
metadata b1
produce b1 records=3
produce b1
delete-records b1 offset=2
checkpoint b1
produce b1
produce b1 records=2
)";

// The parameter is the step that stops b1.
class KafkaFilesTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const char* const release = std::getenv("TIDEMARK_KAFKA");
    if (release == nullptr) GTEST_SKIP() << "set TIDEMARK_KAFKA=4.4.0 to run this";
    setenv("SCRATCH", scratch.path().c_str(), 1);
    expected = play(*make_native_target()).step(make_step(StepKind::restart, 1)).brokers[1];
    ASSERT_EQ(expected.segments.size(), 2);
  }

  static Target& play(Target& target) {
    Trace trace = parse_trace(std::string(history) + GetParam(), "history");
    target.reset(trace.settings);
    WriteId writes = 0;
    for (Step& step : trace.steps) {
      if (step.kind == StepKind::produce) step.write = ++writes;
      target.step(step);
    }
    return target;
  }

  ScratchDirectory scratch;
  LogView expected;
};

INSTANTIATE_TEST_SUITE_P(, KafkaFilesTest,
                         testing::Values("clean-stop b1", "crash b1",
                                         "power-loss b1 keep=1 torn=90"));

TEST_P(KafkaFilesTest, kafka_loads_what_the_library_wrote) {
  setenv("TMPDIR", scratch.path().c_str(), 1);
  const auto target = make_native_target(Disk::posix);
  unsetenv("TMPDIR");
  play(*target);
  ASSERT_EQ(std::system(R"(adapters/kafka/run "$TIDEMARK_KAFKA" --load "$SCRATCH"/tidemark-b1-* \
                             >"$SCRATCH/view")"),
            0);
  Observation loaded;
  process::decode_observation(R"({"brokers":{"1":)" + read_file(scratch / "view", 1 << 16) + "}}",
                              every_field, loaded);
  const LogView& view = loaded.brokers[1];
  EXPECT_EQ(view.batches, expected.batches);
  EXPECT_EQ(view.segments, expected.segments);
  EXPECT_EQ(view.epoch_cache, expected.epoch_cache);
  EXPECT_EQ(view.log_start_offset, expected.log_start_offset);
  EXPECT_EQ(view.high_watermark, expected.high_watermark);
}

TEST_P(KafkaFilesTest, library_loads_what_kafka_wrote) {
  play(*make_exec_target(R"(adapters/kafka/run "$TIDEMARK_KAFKA" --keep "$SCRATCH/kafka")",
                         {.start = std::chrono::minutes(3)}));
  impl::StorageCounters counters;
  const auto logs = require(impl::LogDirectory::open(
      require(impl::open_posix_directory(scratch / "kafka/b1")), {}, counters));
  impl::Log& log = *logs->logs().at(native::partition());
  EXPECT_EQ(log.start_offset(), expected.log_start_offset);
  EXPECT_EQ(log.high_watermark(), expected.high_watermark);
  EXPECT_EQ(log.end_offset(), expected.log_end_offset);
  EXPECT_EQ(log.epochs().entries().size(), expected.epoch_cache.size());
  EXPECT_EQ(log.epochs().entries().back().start_offset, expected.epoch_cache.back().start_offset);
  EXPECT_EQ(logs->clean_shutdown_epoch(), GetParam() == std::string("clean-stop b1") ? 1 : unknown);

  impl::Bytes bytes;
  std::vector<impl::Record> records;
  for (const Batch& batch : expected.batches) {
    require(log.read(batch.end_offset() - 1, {.max_bytes = 1}, bytes));
    const impl::BatchHeader header = require(impl::decode_batch(bytes, records));
    EXPECT_EQ(header.base_offset, batch.base_offset);
    EXPECT_EQ(header.leader_epoch, batch.leader_epoch);
    EXPECT_EQ(records.size(), batch.records);
  }
  EXPECT_EQ(counters.index_rebuilds, 0);
}

}  // namespace
}  // namespace tidemark
