#include "tidemark/impl/storage/epoch_cache.h"

#include <fmt/core.h>

#include <algorithm>

namespace tidemark::impl {
namespace {

bool ascends(std::span<const EpochEntry> entries) {
  return std::adjacent_find(entries.begin(), entries.end(), [](const auto& one, const auto& next) {
           return one.epoch >= next.epoch || one.start_offset >= next.start_offset;
         }) == entries.end();
}

}  // namespace

Status EpochCache::load(Directory& directory) {
  auto text = read_file(directory, leader_epoch_file);
  if (text.status().failure() == Failure::not_found) return {};
  TIDEMARK_TRY(text);
  const std::string path = fmt::format("{}/{}", directory.path(), leader_epoch_file);
  auto entries = parse_epoch_checkpoint(*text, path);
  TIDEMARK_TRY(entries);
  if (!ascends(*entries)) {
    return {Failure::corrupt, fmt::format("{}: epochs and offsets must both rise", path)};
  }
  entries_ = std::move(*entries);
  return {};
}

Status EpochCache::store(Directory& directory) {
  if (!dirty_) return {};
  TIDEMARK_IMPL_ASSERT(ascends(entries_));
  TIDEMARK_TRY(replace_file(directory, leader_epoch_file, format_epoch_checkpoint(entries_)));
  dirty_ = false;
  return {};
}

std::optional<EpochEnd> EpochCache::end_of(LeaderEpoch epoch, Offset log_end_offset) const {
  if (epoch < 0 || epoch > latest_epoch()) return std::nullopt;
  if (epoch == latest_epoch()) return EpochEnd{epoch, log_end_offset};
  const auto later = std::partition_point(entries_.begin(), entries_.end(),
                                          [&](const auto& entry) { return entry.epoch <= epoch; });
  // An epoch older than all ends no later than where the known history begins.
  return EpochEnd{later == entries_.begin() ? epoch : std::prev(later)->epoch, later->start_offset};
}

void EpochCache::assign(LeaderEpoch epoch, Offset offset) {
  TIDEMARK_IMPL_ASSERT(epoch >= 0);
  if (latest_epoch() == epoch && entries_.back().start_offset <= offset) return;
  drop_from(offset);
  while (latest_epoch() >= epoch) entries_.pop_back();
  entries_.push_back({epoch, offset});
  dirty_ = true;
}

void EpochCache::drop_from(Offset offset) {
  while (!entries_.empty() && entries_.back().start_offset >= offset) {
    entries_.pop_back();
    dirty_ = true;
  }
}

void EpochCache::drop_before(Offset offset) {
  if (entries_.empty() || entries_.front().start_offset >= offset) return;
  const auto later = std::partition_point(entries_.begin(), entries_.end(), [&](const auto& entry) {
    return entry.start_offset <= offset;
  });
  entries_.erase(entries_.begin(), std::prev(later));
  entries_.front().start_offset = offset;
  dirty_ = true;
}

}  // namespace tidemark::impl
