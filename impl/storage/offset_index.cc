#include "tidemark/impl/storage/offset_index.h"

#include <algorithm>
#include <limits>

#include "tidemark/impl/storage/assert.h"
#include "tidemark/impl/storage/big_endian.h"

namespace tidemark::impl {
namespace {

constexpr size_t entry_size = 8;

}  // namespace

std::optional<OffsetIndex> OffsetIndex::parse(BytesView bytes, uint64_t segment_size) {
  if (bytes.size() % entry_size != 0) return std::nullopt;
  OffsetIndex index;
  for (; !bytes.empty(); bytes.remove_prefix(entry_size)) {
    const Entry entry{load_big_endian<uint32_t>(bytes.data()),
                      load_big_endian<uint32_t>(bytes.data() + 4)};
    const Entry last = index.entries_.empty() ? Entry{0, 0} : index.entries_.back();
    if (entry.relative_offset <= last.relative_offset || entry.position <= last.position ||
        entry.position >= segment_size) {
      return std::nullopt;
    }
    index.entries_.push_back(entry);
  }
  return index;
}

Bytes OffsetIndex::format() const {
  Bytes bytes(entries_.size() * entry_size, '\0');
  char* next = bytes.data();
  for (const Entry& entry : entries_) {
    store_big_endian(next, entry.relative_offset);
    store_big_endian(next + 4, entry.position);
    next += entry_size;
  }
  return bytes;
}

uint32_t OffsetIndex::position_for(Offset relative_offset) const {
  const auto later = std::partition_point(
      entries_.begin(), entries_.end(),
      [&](const Entry& entry) { return entry.relative_offset <= relative_offset; });
  return later == entries_.begin() ? 0 : std::prev(later)->position;
}

void OffsetIndex::add(Offset relative_offset, uint64_t position) {
  TIDEMARK_IMPL_ASSERT(position > last_position());
  // An entry that does not fit the format is only a shortcut lost.
  constexpr int32_t limit = std::numeric_limits<int32_t>::max();
  if (relative_offset > limit || position > limit) return;
  entries_.push_back({static_cast<uint32_t>(relative_offset), static_cast<uint32_t>(position)});
}

void OffsetIndex::drop_from(uint64_t position) {
  while (!entries_.empty() && entries_.back().position >= position) entries_.pop_back();
}

}  // namespace tidemark::impl
