// Walks the sound batches of one replica in order, and reports what it has to step over.
#pragma once

#include "tidemark/analysis/audit/broker_directory.h"
#include "tidemark/analysis/audit/segment_reader.h"
#include "tidemark/impl/storage/epoch_cache.h"

namespace tidemark::audit {

// Whether the log cleaner has removed records from the batch or stamped it, which changes its
// checksum. The cleaner keeps a batch's first and last offset and its epoch.
bool is_compacted(const impl::BatchHeader& batch);

class ReplicaReader {
 public:
  // It stands on the first batch. `findings` must outlive it.
  ReplicaReader(const BrokerDirectory& broker, const impl::TopicPartition& partition,
                std::vector<Finding>& findings);

  // nullptr after the last.
  const impl::BatchHeader* batch() const { return done_ ? nullptr : &piece_.header; }
  void advance();

  // Its end offset, epochs and counts are known only after the last batch.
  const Replica& replica() const { return replica_; }

  // Offsets that no batch holds, though nothing is damaged there.
  struct Gap {
    Offset from = 0;
    Offset to = 0;
  };
  const std::optional<Gap>& last_gap() const { return last_gap_; }
  Offset cleaner_offset() const { return cleaner_offset_; }

 private:
  impl::Status open(const BrokerDirectory& broker, const impl::TopicPartition& partition);
  impl::Status load_epochs();
  bool open_next_segment();
  bool accept_batch();
  void note_gap_up_to(Offset offset);
  void report_damage();
  void finish();

  std::string place() const;
  void report(Finding finding);

  std::vector<Finding>& findings_;
  std::size_t reported_ = 0;
  Replica replica_;
  Offset recovery_point_ = 0;
  Offset cleaner_offset_ = 0;

  std::unique_ptr<impl::Directory> directory_;
  std::vector<Offset> segments_;  // base offsets
  std::size_t segments_opened_ = 0;
  std::unique_ptr<char[]> buffer_;
  std::optional<SegmentReader> segment_;
  Piece piece_;
  bool done_ = false;

  impl::EpochCache checkpointed_epochs_;
  impl::EpochCache batch_epochs_;
  std::optional<Offset> epochs_disagree_at_;
  std::optional<Gap> last_gap_;
  bool skipped_ = false;  // something since the last sound batch
  bool saw_old_format_ = false;
};

}  // namespace tidemark::audit
