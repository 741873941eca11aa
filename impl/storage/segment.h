// One `.log` file of batches and its `.index`. Both are opened on first use, so loading a log does
// not touch its older segments.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tidemark/impl/storage/counters.h"
#include "tidemark/impl/storage/file_system.h"
#include "tidemark/impl/storage/offset_index.h"
#include "tidemark/impl/storage/record_batch.h"

namespace tidemark::impl {

// Kafka names a segment's files by its base offset in 20 digits and a suffix such as ".log".
std::string segment_file_name(Offset base_offset, std::string_view suffix);
std::optional<Offset> parse_segment_file_name(std::string_view name, std::string_view suffix);

// What the segments of a log share. It must outlive them.
struct SegmentContext {
  std::unique_ptr<Directory> directory;
  uint32_t index_interval_bytes;
  uint32_t scan_buffer_bytes;
  StorageCounters& counters;
};

// A place between two batches.
struct SegmentPlace {
  uint64_t position = 0;
  Offset offset = 0;
};

struct SegmentScan {
  SegmentPlace end;  // After the last good batch.
  BatchState tail = BatchState::valid;
};

class Segment {
 public:
  Segment(SegmentContext& context, Offset base_offset)
      : context_(&context), base_offset_(base_offset) {}

  Offset base_offset() const { return base_offset_; }
  std::string path() const;

  // Makes the file, empty. Its name is durable once the caller has synced the directory.
  Status create();
  Status remove();

  // Checks every batch up to the first bad one, and rebuilds the index. Offsets may be skipped only
  // below `gaps_end`, because a batch's checksum does not cover its base offset.
  Result<SegmentScan> scan(Offset gaps_end);
  // As scan, but trusts the index and what lies before its last entry.
  Result<SegmentScan> scan_tail();

  // Where the first batch that ends above `offset` begins; failing that, the end of the file.
  Result<SegmentPlace> find(Offset offset);

  // Appends to `out` the whole batches from `position` on, stopping before one that ends above
  // `end_offset` or would make `out` longer than `max_bytes`, unless `out` is still empty.
  // Says whether it reached the end of the segment.
  Result<bool> read(uint64_t position, Offset end_offset, size_t max_bytes, Bytes& out);

  // These need a segment that has been created, scanned or searched.
  uint64_t size() const { return file_->size(); }
  Status append(const BatchHeader& header, BytesView batch);
  Status truncate(uint64_t position);
  Status sync() { return file_->sync(); }
  // Writes and syncs the index. Until then its file may be stale, so the log keeps its recovery
  // point within or before such a segment, and recovery rebuilds the index.
  Status store_index();

 private:
  Status open_file();
  Status open_index();
  Result<BatchState> read_header(uint64_t position, BatchHeader& header);
  Result<SegmentScan> scan_from(uint64_t position, Offset gaps_end);
  Status rebuild_index();
  void index_batch(const BatchHeader& header, uint64_t position);
  Status damaged_at(uint64_t position) const;

  SegmentContext* context_;
  Offset base_offset_;
  std::unique_ptr<File> file_;
  std::optional<OffsetIndex> index_;
};

}  // namespace tidemark::impl
