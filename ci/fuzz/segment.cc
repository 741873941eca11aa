// Opens a log whose segments, indexes and checkpoints come from the input. Random bytes would never
// pass a checksum, so the input also describes good batches and the damage done to them.
#include <fuzzer/FuzzedDataProvider.h>

#include "fuzz.h"
#include "tidemark/impl/storage/log_directory.h"
#include "tidemark/impl/storage/simulated_disk.h"

using namespace tidemark;
using namespace tidemark::impl;

namespace {

const TopicPartition partition{"topic", 0};
constexpr size_t checksum_position = 17;
constexpr size_t checksummed_from = 21;

void mend_checksum(Bytes& batch) {
  const uint32_t crc = crc32c(BytesView(batch).substr(checksummed_from));
  for (size_t index = 0; index < 4; ++index) {
    batch[checksum_position + index] = static_cast<char>(crc >> (24 - 8 * index));
  }
}

Bytes draw_batch(FuzzedDataProvider& input, Offset& end_offset) {
  const Bytes value = input.ConsumeRandomLengthString(40);
  const std::vector<Record> records(input.ConsumeIntegralInRange(1, 3),
                                    {.key = "key", .value = value, .headers = {{"name", value}}});
  Bytes batch;
  encode_batch(records, batch);
  stamp_batch(batch, end_offset, input.ConsumeIntegralInRange(0, 3));
  end_offset += std::ssize(records);
  while (input.ConsumeBool()) {
    const auto position = input.ConsumeIntegralInRange<size_t>(0, batch.size() - 1);
    const Bytes damage = input.ConsumeRandomLengthString(batch.size() - position);
    batch.replace(position, damage.size(), damage);
  }
  if (!input.ConsumeBool()) mend_checksum(batch);
  return batch;
}

void put(Directory& directory, std::string_view name, BytesView contents) {
  fuzz::require(replace_file(directory, name, contents).ok(), "the simulated disk takes a file");
}

void draw_files(FuzzedDataProvider& input, Directory& root) {
  auto folder = root.open_directory(partition_directory_name(partition), OpenMode::create);
  Offset end_offset = input.ConsumeIntegral<uint8_t>();
  for (int segments = input.ConsumeIntegralInRange(1, 3); segments > 0; --segments) {
    const Offset base_offset = end_offset;
    Bytes log;
    for (int batches = input.ConsumeIntegralInRange(0, 5); batches > 0; --batches) {
      log += draw_batch(input, end_offset);
    }
    if (input.ConsumeBool()) log += input.ConsumeRandomLengthString();
    put(**folder, segment_file_name(base_offset, ".log"), log);
    if (input.ConsumeBool()) {
      put(**folder, segment_file_name(base_offset, ".index"), input.ConsumeRandomLengthString(40));
    }
  }
  for (const auto name : {high_watermark_file, recovery_point_file, log_start_offset_file}) {
    put(root, name, format_offset_checkpoint({{partition, input.ConsumeIntegral<uint8_t>()}}));
  }
  std::vector<EpochEntry> epochs(input.ConsumeIntegralInRange(0, 3));
  for (EpochEntry& entry : epochs) {
    entry = {input.ConsumeIntegralInRange(0, 3), input.ConsumeIntegral<uint8_t>()};
  }
  put(**folder, leader_epoch_file, format_epoch_checkpoint(epochs));
  if (input.ConsumeBool()) put(root, clean_shutdown_file, format_clean_shutdown_marker(1));
}

void decode_all(BytesView bytes) {
  std::vector<Record> records;
  for (BatchHeader header; check_batch(bytes, header) == BatchState::valid;) {
    auto decoded = decode_batch(bytes, records);
    fuzz::require(!decoded.ok() || decoded->record_count == std::ssize(records),
                  "a batch has as many records as it says");
    bytes.remove_prefix(header.size);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  decode_all(fuzz::as_text(data, size));

  FuzzedDataProvider input(data, size);
  SimulatedDisk disk;
  draw_files(input, *disk.root());
  StorageCounters counters;
  auto directory = LogDirectory::open(disk.root(), {.index_interval_bytes = 100}, counters);
  if (!directory.ok()) return 0;
  Log& log = *(*directory)->logs().at(partition);
  const auto ordered = [&] {
    return log.start_offset() <= log.high_watermark() && log.high_watermark() <= log.end_offset();
  };
  fuzz::require(ordered(), "a recovered log has its offsets in order");

  const Offset offset = input.ConsumeIntegralInRange(log.start_offset(), log.end_offset());
  Bytes read;
  if (log.read(offset, {}, read).ok()) decode_all(read);
  if (log.truncate(offset).ok()) {
    fuzz::require(ordered() && log.end_offset() <= offset, "a truncation removes the tail");
  }
  return 0;
}
