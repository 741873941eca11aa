// A segment's sparse index from offsets to file positions. Kafka's `.index` file is a row of
// entries, each a 32-bit offset relative to the segment's base and a 32-bit position.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tidemark/impl/storage/types.h"

namespace tidemark::impl {

class OffsetIndex {
 public:
  // Nothing unless the entries rise and lie within the segment.
  static std::optional<OffsetIndex> parse(BytesView bytes, uint64_t segment_size);
  Bytes format() const;

  // A position at or before the batch that holds this offset.
  uint32_t position_for(Offset relative_offset) const;
  uint32_t last_position() const { return entries_.empty() ? 0 : entries_.back().position; }

  // Takes the last offset of the batch at `position`.
  void add(Offset relative_offset, uint64_t position);
  void drop_from(uint64_t position);

 private:
  struct Entry {
    uint32_t relative_offset;
    uint32_t position;
  };
  std::vector<Entry> entries_;
};

}  // namespace tidemark::impl
