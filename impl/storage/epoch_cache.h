// Where each leader epoch begins in a log (KIP-101). Followers find divergence by comparing these.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tidemark/impl/storage/checkpoint.h"
#include "tidemark/impl/storage/file_system.h"

namespace tidemark::impl {

struct EpochEnd {
  LeaderEpoch epoch = unknown;
  Offset end_offset = unknown;

  bool operator==(const EpochEnd&) const = default;
};

// The entries rise strictly in both epoch and offset. Changes stay in memory until store().
class EpochCache {
 public:
  Status load(Directory& directory);
  Status store(Directory& directory);

  std::span<const EpochEntry> entries() const { return entries_; }
  LeaderEpoch latest_epoch() const { return entries_.empty() ? unknown : entries_.back().epoch; }

  // The greatest epoch at or below `epoch` and where it ends. Nothing if `epoch` is later than all.
  std::optional<EpochEnd> end_of(LeaderEpoch epoch, Offset log_end_offset) const;

  // Notes that `offset` belongs to `epoch`, in place of any entries that say otherwise.
  void assign(LeaderEpoch epoch, Offset offset);
  void drop_from(Offset offset);
  void drop_before(Offset offset);

 private:
  std::vector<EpochEntry> entries_;
  bool dirty_ = false;
};

}  // namespace tidemark::impl
