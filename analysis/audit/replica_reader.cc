#include "tidemark/analysis/audit/replica_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "tidemark/impl/storage/log_directory.h"

namespace tidemark::audit {
namespace {

// Bits of a batch's attributes.
constexpr int compression_bits = 0x07;
constexpr int transactional_bit = 0x10;
constexpr int delete_horizon_bit = 0x40;

// A ruined disk must not fill the report, or memory.
constexpr std::size_t findings_max = 20;

std::optional<Offset> row_of(const impl::PartitionOffsets& offsets,
                             const impl::TopicPartition& partition) {
  const auto row = offsets.find(partition);
  return row == offsets.end() ? std::nullopt : std::optional(row->second);
}

impl::LeaderEpoch epoch_at(std::span<const impl::EpochEntry> entries, Offset offset) {
  const auto later = std::ranges::upper_bound(entries, offset, {}, &impl::EpochEntry::start_offset);
  return later == entries.begin() ? impl::unknown : std::prev(later)->epoch;
}

}  // namespace

bool is_compacted(const impl::BatchHeader& batch) {
  return batch.record_count < batch.end_offset - batch.base_offset ||
         (batch.attributes & delete_horizon_bit) != 0;
}

ReplicaReader::ReplicaReader(const BrokerDirectory& broker, const impl::TopicPartition& partition,
                             std::vector<Finding>& findings)
    : findings_(findings),
      replica_{.directory = broker.path,
               .node_id = broker.node_id,
               .high_watermark = row_of(broker.high_watermarks, partition)},
      recovery_point_(row_of(broker.recovery_points, partition).value_or(0)),
      cleaner_offset_(row_of(broker.cleaner_offsets, partition).value_or(0)),
      buffer_(std::make_unique_for_overwrite<char[]>(segment_buffer_bytes)) {
  if (const impl::Status status = open(broker, partition); !status.ok())
    report(finding_for(status));
  replica_.segments = segments_.size();
  replica_.log_end_offset = segments_.empty() ? 0 : segments_.front();
  replica_.log_start_offset =
      std::max(replica_.log_end_offset, row_of(broker.log_start_offsets, partition).value_or(0));
  advance();
}

impl::Status ReplicaReader::open(const BrokerDirectory& broker,
                                 const impl::TopicPartition& partition) {
  auto directory = broker.root->open_directory(impl::partition_directory_name(partition),
                                               impl::OpenMode::existing);
  TIDEMARK_TRY(directory);
  directory_ = std::move(*directory);
  auto entries = directory_->list();
  TIDEMARK_TRY(entries);
  for (const std::string& entry : *entries) {
    if (const auto base = impl::parse_segment_file_name(entry, ".log")) segments_.push_back(*base);
  }
  return load_epochs();
}

impl::Status ReplicaReader::load_epochs() {
  auto text = read_small_file(*directory_, impl::leader_epoch_file);
  TIDEMARK_TRY(text);
  auto entries = impl::parse_epoch_checkpoint(
      *text, fmt::format("{}/{}", directory_->path(), impl::leader_epoch_file));
  TIDEMARK_TRY(entries);
  // Kafka too lets a later row overrule those before it.
  for (const auto [epoch, start_offset] : *entries) {
    if (epoch >= 0 && start_offset >= 0) checkpointed_epochs_.assign(epoch, start_offset);
  }
  return {};
}

void ReplicaReader::advance() {
  while (segment_ || open_next_segment()) {
    if (const impl::Status status = segment_->next(piece_); !status.ok()) {
      report(finding_for(status));
      skipped_ = true;
      piece_.kind = PieceKind::end;
    }
    if (piece_.kind == PieceKind::batch) {
      if (accept_batch()) return;
    } else if (piece_.kind != PieceKind::end) {
      report_damage();
    }
    if (piece_.kind >= PieceKind::garbage) segment_.reset();
  }
  finish();
}

bool ReplicaReader::open_next_segment() {
  while (segments_opened_ < segments_.size()) {
    const std::string name = impl::segment_file_name(segments_[segments_opened_++], ".log");
    auto file = directory_->open_file(name, impl::OpenMode::existing);
    if (file.ok()) {
      segment_.emplace(std::move(*file), std::span(buffer_.get(), segment_buffer_bytes));
      replica_.bytes += segment_->size();
      return true;
    }
    report(finding_for(file.status()));
    skipped_ = true;
  }
  return false;
}

// The checksum covers neither the base offset nor the epoch, so only their order vouches for them.
bool ReplicaReader::accept_batch() {
  const impl::BatchHeader& batch = piece_.header;
  const Offset least = std::max(replica_.log_end_offset, segments_[segments_opened_ - 1]);
  if (batch.base_offset < least) {
    report({Severity::violation, Check::offset_order,
            fmt::format("{}: the batch starts at offset {}, but the log has reached {}", place(),
                        batch.base_offset, least),
            batch.base_offset});
    skipped_ = true;
    return false;
  }
  if (batch.leader_epoch >= 0) {
    if (batch.leader_epoch < batch_epochs_.latest_epoch()) {
      report({Severity::violation, Check::offset_order,
              fmt::format("{}: the epoch falls from {} to {} at offset {}", place(),
                          batch_epochs_.latest_epoch(), batch.leader_epoch, batch.base_offset),
              batch.base_offset});
    }
    batch_epochs_.assign(batch.leader_epoch, batch.base_offset);
    if (!epochs_disagree_at_ && batch.end_offset > replica_.log_start_offset &&
        epoch_at(checkpointed_epochs_.entries(), batch.end_offset - 1) != batch.leader_epoch) {
      epochs_disagree_at_ = batch.base_offset;
    }
  }
  note_gap_up_to(batch.base_offset);
  replica_.log_end_offset = batch.end_offset;
  ++replica_.batches;
  replica_.compressed_batches += (batch.attributes & compression_bits) != 0;
  replica_.transactional_batches += (batch.attributes & transactional_bit) != 0;
  replica_.compacted_batches += is_compacted(batch);
  return true;
}

void ReplicaReader::note_gap_up_to(Offset offset) {
  const Offset from = std::max(replica_.log_end_offset, replica_.log_start_offset);
  if (std::exchange(skipped_, false) || offset <= from) return;
  replica_.absent_offsets += offset - from;
  last_gap_ = {from, offset};
}

void ReplicaReader::report_damage() {
  skipped_ = true;
  const Offset offset = std::max(replica_.log_end_offset, segments_[segments_opened_ - 1]);
  const auto damaged = [&](Severity severity, std::string_view what) {
    report({severity, Check::data_intact, fmt::format("{}, offset {}: {}", place(), offset, what),
            offset});
  };
  if (piece_.kind == PieceKind::bad_checksum)
    return damaged(Severity::violation, "corrupt batch: its checksum differs");
  if (piece_.kind == PieceKind::garbage) {
    return damaged(Severity::violation,
                   "corrupt batch: its header is none, so the rest of the file was not read");
  }
  if (piece_.kind == PieceKind::old_format) {
    if (!std::exchange(saw_old_format_, true)) {
      damaged(Severity::unchecked,
              "messages in a format from before Kafka 0.11, which were not compared");
    }
    replica_.log_end_offset = std::max(replica_.log_end_offset, piece_.header.end_offset);
  } else if (segments_opened_ < segments_.size() || offset < recovery_point_) {
    damaged(Severity::violation, "torn batch, in a part of the log that was synced");
  } else {
    damaged(Severity::note,
            "torn batch at the end, as after a power loss or in a copy of a running broker");
  }
}

void ReplicaReader::finish() {
  done_ = true;
  if (!segments_.empty()) note_gap_up_to(segments_.back());
  const Offset end = std::max(replica_.log_end_offset, segments_.empty() ? 0 : segments_.back());
  replica_.log_end_offset = end;
  replica_.log_start_offset = std::min(replica_.log_start_offset, end);

  if (epochs_disagree_at_) {
    report({Severity::note, Check::offset_order,
            fmt::format(
                "{}/{} does not match the batch at offset {}, so epochs are taken from the batches",
                directory_->path(), impl::leader_epoch_file, *epochs_disagree_at_),
            epochs_disagree_at_});
  }
  impl::EpochCache& epochs = epochs_disagree_at_ ? batch_epochs_ : checkpointed_epochs_;
  // An epoch that begins at the very end shows that this replica was elected, so it stays.
  if (end < std::numeric_limits<Offset>::max()) epochs.drop_from(end + 1);
  replica_.epochs.assign(epochs.entries().begin(), epochs.entries().end());

  if (const Offset claimed = std::max(replica_.high_watermark.value_or(0), recovery_point_);
      claimed > end) {
    report({Severity::note, Check::offset_order,
            fmt::format("{}: the log ends at {}, but a checkpoint says {}; it has lost or "
                        "truncated its tail, or was "
                        "copied before the checkpoint",
                        replica_.directory, end, claimed),
            end});
  }
}

std::string ReplicaReader::place() const {
  return fmt::format("{}/{}, byte {}", directory_->path(),
                     impl::segment_file_name(segments_[segments_opened_ - 1], ".log"),
                     piece_.position);
}

void ReplicaReader::report(Finding finding) {
  if (++reported_ == findings_max + 1) {
    findings_.push_back(
        {.message = fmt::format("{}: further findings of the same kinds are not listed",
                                replica_.directory)});
  }
  const auto alike = [&finding](const Finding& other) {
    return other.check == finding.check && other.severity == finding.severity;
  };
  if (reported_ <= findings_max || std::ranges::none_of(findings_, alike))
    findings_.push_back(std::move(finding));
}

}  // namespace tidemark::audit
