// The bytes of batches, checkpoints and file names.
#include <gtest/gtest.h>

#include <limits>

#include "tidemark/impl/storage/big_endian.h"
#include "tidemark/impl/storage/log_directory.h"

namespace tidemark::impl {
namespace {

Bytes encoded(const std::vector<Record>& records) {
  Bytes bytes;
  encode_batch(records, bytes);
  return bytes;
}

Bytes from_hex(std::string_view hex) {
  Bytes bytes;
  for (; !hex.empty(); hex.remove_prefix(2)) {
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(0, 2)), nullptr, 16));
  }
  return bytes;
}

void mend_checksum(Bytes& batch) { store_big_endian(&batch[17], crc32c(batch.substr(21))); }

TEST(RecordBatch, checksum_is_crc32c) { EXPECT_EQ(crc32c("123456789"), 0xe3069283); }

TEST(RecordBatch, has_the_bytes_that_kafka_writes) {
  // From MemoryRecords.withRecords of Kafka 4.0.1, for the same records, offset and epoch.
  const Bytes kafka = from_hex(
      "000000000000002a0000004c0000000702f0b8a48b00000000000100000000000003e800000000000003e8ff"
      "ffffffffffffffffffffffffff0000000224000000066b65790a76616c756502026802780e00c70102010100");
  const std::vector<Record> records{{"key", "value", 1000, {{"h", "x"}}}, {.timestamp = 900}};
  Bytes ours = encoded(records);
  stamp_batch(ours, 42, 7);
  EXPECT_EQ(ours, kafka);
}

TEST(RecordBatch, round_trips_any_size_and_nulls) {
  std::vector<Record> read;
  for (const size_t size : {0, 1, 57, 58, 63, 64, 8191, 8192, 1 << 20}) {
    const Bytes value(size, '\xff');
    const std::vector<Record> records{
        {std::nullopt, value, std::numeric_limits<int64_t>::min()},
        {value, std::nullopt, std::numeric_limits<int64_t>::max(), {{"", value}, {"null", {}}}}};
    const Bytes bytes = encoded(records);
    auto header = decode_batch(bytes, read);
    ASSERT_TRUE(header.ok()) << header.status().message();
    EXPECT_EQ(header->size, bytes.size());
    EXPECT_EQ(header->end_offset, 2);
    EXPECT_TRUE(read == records) << size;
  }
}

TEST(RecordBatch, every_prefix_is_torn_and_every_covered_bit_matters) {
  const Bytes batch = encoded({{"key", "value"}});
  BatchHeader header;
  for (size_t size = 0; size < batch.size(); ++size) {
    EXPECT_EQ(check_batch(batch.substr(0, size), header), BatchState::torn) << size;
  }
  for (size_t bit = size_t{16} * 8; bit < batch.size() * 8; ++bit) {
    Bytes damaged = batch;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    EXPECT_EQ(check_batch(damaged, header), BatchState::corrupt) << bit;
  }
}

TEST(RecordBatch, malformed_records_under_a_good_checksum_are_refused) {
  const Bytes batch = encoded({{"key", "value", 0, {{"h", "x"}}}});
  std::vector<Record> records;
  // The lengths of the record, its key and its value, then the number of headers.
  for (const size_t field : {0, 4, 8, 14}) {
    for (const char length : {'\x03', '\x7e', '\xff'}) {
      Bytes damaged = batch;
      damaged[batch_header_size + field] = length;
      mend_checksum(damaged);
      EXPECT_EQ(decode_batch(damaged, records).status().message(),
                "the batch at offset 0 holds a malformed record");
    }
  }
}

TEST(Checkpoint, has_kafkas_text) {
  const std::vector<EpochEntry> epochs{{0, 0}, {3, 5000000000}};
  EXPECT_EQ(format_epoch_checkpoint(epochs), "0\n2\n0 0\n3 5000000000\n");
  EXPECT_EQ(*parse_epoch_checkpoint("0\r\n2\r\n0 0\r\n3 5000000000", "f"), epochs);

  const PartitionOffsets offsets{{{"a-b", 1}, 7}, {{"c", 0}, 0}};
  EXPECT_EQ(format_offset_checkpoint(offsets), "0\n2\na-b 1 7\nc 0 0\n");
  EXPECT_EQ(*parse_offset_checkpoint("0\n2\nc 0 0\na-b 1 7\n", "f"), offsets);
  EXPECT_TRUE(parse_offset_checkpoint("", "f")->empty());

  EXPECT_EQ(format_clean_shutdown_marker(12), R"({"version":0,"brokerEpoch":12})");
  EXPECT_EQ(parse_clean_shutdown_marker(R"({"brokerEpoch" : 12, "version":0})"), 12);
  EXPECT_EQ(parse_clean_shutdown_marker(""), unknown);
}

TEST(Checkpoint, refusals_name_the_line) {
  const auto refusal = [](std::string_view text) {
    return parse_epoch_checkpoint(text, "f").status().message();
  };
  EXPECT_EQ(refusal("1\n0\n"), "f:1: expected version 0");
  EXPECT_EQ(refusal("0\n-1\n"), "f:2: expected the number of rows");
  EXPECT_EQ(refusal("0\n99999999999\n0 0\n"), "f:4: expected a row 'EPOCH OFFSET'");
  EXPECT_EQ(refusal("0\n1\n0 0 0\n"), "f:3: expected a row 'EPOCH OFFSET'");
  EXPECT_EQ(refusal("0\n1\n0 0\n1 1\n"), "f:4: expected the end of the file");
}

TEST(Names, are_kafkas) {
  EXPECT_EQ(segment_file_name(1234, ".log"), "00000000000000001234.log");
  EXPECT_EQ(parse_segment_file_name("00000000000000001234.log", ".log"), 1234);
  for (const char* other : {"1234.log", "99999999999999999999.log", "-0000000000000000001.log",
                            "00000000000000001234.log.deleted"}) {
    EXPECT_FALSE(parse_segment_file_name(other, ".log")) << other;
  }
  EXPECT_EQ(parse_partition_directory_name("a-b.c-12"), (TopicPartition{"a-b.c", 12}));
  for (const char* other : {"a", "-1", "a-", "a-01", "a b-1", "a-1.0-delete", "..-0"}) {
    EXPECT_FALSE(parse_partition_directory_name(other)) << other;
  }
}

TEST(EpochCache, finds_where_an_epoch_ends) {
  EpochCache cache;
  cache.assign(2, 10);
  cache.assign(4, 14);
  cache.assign(5, 14);
  EXPECT_EQ(cache.end_of(1, 20), (EpochEnd{1, 10}));
  EXPECT_EQ(cache.end_of(4, 20), (EpochEnd{2, 14}));
  EXPECT_EQ(cache.end_of(5, 20), (EpochEnd{5, 20}));
  EXPECT_FALSE(cache.end_of(6, 20));
  EXPECT_FALSE(cache.end_of(unknown, 20));
  cache.drop_before(15);
  EXPECT_EQ(cache.end_of(2, 20), (EpochEnd{2, 15}));
}

}  // namespace
}  // namespace tidemark::impl
