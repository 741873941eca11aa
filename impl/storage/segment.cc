#include "tidemark/impl/storage/segment.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace tidemark::impl {
namespace {

constexpr size_t name_digits = 20;
constexpr Offset any_gaps = std::numeric_limits<Offset>::max();

}  // namespace

std::string segment_file_name(Offset base_offset, std::string_view suffix) {
  TIDEMARK_IMPL_ASSERT(base_offset >= 0);
  std::string name(name_digits + suffix.size(), '0');
  suffix.copy(name.data() + name_digits, suffix.size());
  for (size_t digit = name_digits; base_offset > 0; base_offset /= 10) {
    name[--digit] = static_cast<char>('0' + base_offset % 10);
  }
  return name;
}

std::optional<Offset> parse_segment_file_name(std::string_view name, std::string_view suffix) {
  if (name.size() != name_digits + suffix.size() || !name.ends_with(suffix)) return std::nullopt;
  Offset base_offset = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name_digits, base_offset);
  if (error != std::errc() || end != name.data() + name_digits || name[0] == '-') {
    return std::nullopt;
  }
  return base_offset;
}

std::string Segment::path() const {
  return fmt::format("{}/{}", context_->directory->path(), segment_file_name(base_offset_, ".log"));
}

Status Segment::create() {
  auto file =
      context_->directory->open_file(segment_file_name(base_offset_, ".log"), OpenMode::create);
  TIDEMARK_TRY(file);
  file_ = std::move(*file);
  index_.emplace();
  return {};
}

Status Segment::remove() {
  TIDEMARK_TRY(context_->directory->remove(segment_file_name(base_offset_, ".index")));
  return context_->directory->remove(segment_file_name(base_offset_, ".log"));
}

Result<SegmentScan> Segment::scan(Offset gaps_end) {
  TIDEMARK_TRY(open_file());
  index_.emplace();
  return scan_from(0, gaps_end);
}

Result<SegmentScan> Segment::scan_tail() {
  TIDEMARK_TRY(open_index());
  auto tail = scan_from(index_->last_position(), any_gaps);
  TIDEMARK_TRY(tail);
  // The fault may lie with the index.
  return tail->tail == BatchState::valid ? tail : scan(any_gaps);
}

Result<SegmentScan> Segment::scan_from(uint64_t position, Offset gaps_end) {
  SegmentPlace place{position, base_offset_};
  Bytes chunk;
  BytesView ahead;
  while (place.position < size()) {
    const uint64_t left = size() - place.position;
    BatchHeader header;
    const BatchState state = check_batch(ahead, header);
    if (state == BatchState::torn && ahead.size() < left && header.size <= left) {
      chunk.resize(std::min<uint64_t>(left, std::max(header.size, context_->scan_buffer_bytes)));
      TIDEMARK_TRY(file_->read(place.position, chunk));
      ahead = chunk;
      continue;
    }
    if (state != BatchState::valid) return SegmentScan{place, state};
    if (header.base_offset < place.offset ||
        header.base_offset > std::max(place.offset, gaps_end)) {
      return SegmentScan{place, BatchState::corrupt};
    }
    index_batch(header, place.position);
    place = {place.position + header.size, header.end_offset};
    ahead.remove_prefix(header.size);
  }
  return SegmentScan{place};
}

Result<SegmentPlace> Segment::find(Offset offset) {
  TIDEMARK_TRY(open_index());
  BatchHeader header;
  uint64_t position = index_->position_for(offset - base_offset_);
  if (position > 0) {
    ++context_->counters.index_hits;
    auto state = read_header(position, header);
    TIDEMARK_TRY(state);
    // Index files have no checksum, so an entry is believed only if it leads to a fitting batch.
    if (*state != BatchState::valid || header.base_offset > offset) {
      TIDEMARK_TRY(rebuild_index());
      position = index_->position_for(offset - base_offset_);
    }
  }
  for (; position < size(); position += header.size) {
    auto state = read_header(position, header);
    TIDEMARK_TRY(state);
    if (*state != BatchState::valid) return damaged_at(position);
    if (header.end_offset > offset) return SegmentPlace{position, header.base_offset};
  }
  return SegmentPlace{size(), offset};
}

Result<bool> Segment::read(uint64_t position, Offset end_offset, size_t max_bytes, Bytes& out) {
  TIDEMARK_TRY(open_file());
  if (position == size()) return true;
  BatchHeader header;
  auto first = read_header(position, header);
  TIDEMARK_TRY(first);
  if (*first != BatchState::valid) return damaged_at(position);
  if (out.empty()) max_bytes = std::max<size_t>(max_bytes, header.size);
  if (header.end_offset > end_offset || out.size() + header.size > max_bytes) return false;

  // One large read, cut back to whole batches, costs less than a read for each.
  const size_t begin = out.size();
  out.resize(begin + std::min<uint64_t>(size() - position, max_bytes - begin));
  TIDEMARK_TRY(file_->read(position, std::span(out).subspan(begin)));
  BytesView rest = BytesView(out).substr(begin);
  while (read_batch_header(rest, header) == BatchState::valid && header.size <= rest.size() &&
         header.end_offset <= end_offset) {
    rest.remove_prefix(header.size);
  }
  out.resize(out.size() - rest.size());
  return position + (out.size() - begin) == size();
}

Status Segment::append(const BatchHeader& header, BytesView batch) {
  TIDEMARK_IMPL_ASSERT(header.size == batch.size());
  TIDEMARK_IMPL_ASSERT(header.base_offset >= base_offset_);
  const uint64_t position = size();
  TIDEMARK_TRY(file_->append(batch));
  index_batch(header, position);
  return {};
}

Status Segment::truncate(uint64_t position) {
  TIDEMARK_IMPL_ASSERT(index_.has_value());
  index_->drop_from(position);
  return file_->truncate(position);
}

Status Segment::store_index() {
  TIDEMARK_IMPL_ASSERT(index_.has_value());
  auto file =
      context_->directory->open_file(segment_file_name(base_offset_, ".index"), OpenMode::create);
  TIDEMARK_TRY(file);
  TIDEMARK_TRY((*file)->append(index_->format()));
  return (*file)->sync();
}

Status Segment::open_file() {
  if (file_) return {};
  auto file =
      context_->directory->open_file(segment_file_name(base_offset_, ".log"), OpenMode::existing);
  TIDEMARK_TRY(file);
  file_ = std::move(*file);
  return {};
}

Status Segment::open_index() {
  if (index_) return {};
  TIDEMARK_TRY(open_file());
  auto bytes = read_file(*context_->directory, segment_file_name(base_offset_, ".index"));
  if (bytes.status().failure() != Failure::not_found) {
    TIDEMARK_TRY(bytes);
    index_ = OffsetIndex::parse(*bytes, size());
  }
  return index_ ? Status() : rebuild_index();
}

Status Segment::rebuild_index() {
  ++context_->counters.index_rebuilds;
  // The index then stops at any damage, which the read that reaches it reports.
  return scan(any_gaps).status();
}

Result<BatchState> Segment::read_header(uint64_t position, BatchHeader& header) {
  std::array<char, batch_header_size> bytes;
  if (position + bytes.size() > size()) return BatchState::torn;
  TIDEMARK_TRY(file_->read(position, bytes));
  const BatchState state = read_batch_header({bytes.data(), bytes.size()}, header);
  return state == BatchState::valid && position + header.size > size() ? BatchState::torn : state;
}

void Segment::index_batch(const BatchHeader& header, uint64_t position) {
  TIDEMARK_IMPL_ASSERT(index_.has_value());
  if (position > uint64_t{index_->last_position()} + context_->index_interval_bytes) {
    index_->add(header.end_offset - 1 - base_offset_, position);
  }
}

Status Segment::damaged_at(uint64_t position) const {
  return {Failure::corrupt, fmt::format("{}: no valid batch at byte {}", path(), position)};
}

}  // namespace tidemark::impl
