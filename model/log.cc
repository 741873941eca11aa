#include "tidemark/model/log.h"

#include <algorithm>

namespace tidemark::model {
namespace {

void drop_epochs_from(LogView& log, Offset offset) {
  std::vector<EpochEntry>& cache = log.epoch_cache;
  while (!cache.empty() && cache.back().start_offset >= offset) cache.pop_back();
}

void drop_epochs_below(LogView& log, Offset offset) {
  std::vector<EpochEntry>& cache = log.epoch_cache;
  const auto later = std::ranges::upper_bound(cache, offset, {}, &EpochEntry::start_offset);
  if (later == cache.begin()) return;
  cache.erase(cache.begin(), later - 1);
  cache.front().start_offset = offset;
}

// Cuts between batches, so the log may end below `offset`.
void drop_batches_from(LogView& log, Offset offset) {
  while (!log.batches.empty() && log.batches.back().end_offset() > offset) {
    log.log_end_offset = log.batches.back().base_offset;
    log.batches.pop_back();
  }
}

void set_log_start(const Broker& broker, Offset offset) {
  broker.view.log_start_offset = offset;
  // Otherwise a crash can bring back records that were never compared with the leader's.
  if (broker.rules.durable_log_start) broker.state.disk.log_start_checkpoint = offset;
}

bool last_segment_is_full(const Broker& broker) {
  const auto capacity = static_cast<std::size_t>(broker.cluster.settings.segment_batches);
  const std::vector<Batch>& batches = broker.view.batches;
  return capacity > 0 && batches.size() >= capacity &&
         batches[batches.size() - capacity].base_offset >= broker.view.segments.back();
}

}  // namespace

Epoch last_epoch(const LogView& log) {
  return log.epoch_cache.empty() ? unknown : log.epoch_cache.back().epoch;
}

void assign_epoch(const Broker& broker, EpochEntry entry) {
  std::vector<EpochEntry>& cache = broker.view.epoch_cache;
  if (!cache.empty()) {
    const EpochEntry last = cache.back();
    if (last.epoch == entry.epoch && last.start_offset <= entry.start_offset) return;
    if (!broker.rules.kafka_7415 && entry.epoch < last.epoch) return;
  }
  while (!cache.empty() &&
         (cache.back().epoch >= entry.epoch || cache.back().start_offset >= entry.start_offset)) {
    cache.pop_back();
  }
  cache.push_back(entry);
}

EpochEnd end_of_epoch(const Broker& broker, Epoch epoch) {
  const std::vector<EpochEntry>& cache = broker.view.epoch_cache;
  if (epoch == unknown) return {};
  if (epoch == last_epoch(broker.view)) return {epoch, broker.view.log_end_offset};
  const auto later = std::ranges::upper_bound(cache, epoch, {}, &EpochEntry::epoch);
  if (later == cache.end()) return {};
  if (later != cache.begin()) return {(later - 1)->epoch, later->start_offset};
  return broker.rules.kafka_7415 ? EpochEnd{epoch, later->start_offset} : EpochEnd{};
}

std::span<const Batch> batches_from(const LogView& log, Offset offset) {
  // Readers are nearly always near the end.
  auto first = log.batches.end();
  while (first != log.batches.begin() && (first - 1)->end_offset() > offset) --first;
  return {first, log.batches.end()};
}

void append_batch(const Broker& broker, const Batch& batch) {
  if (last_segment_is_full(broker)) roll_segment(broker);
  assign_epoch(broker, {batch.leader_epoch, batch.base_offset});
  broker.view.batches.push_back(batch);
  broker.view.log_end_offset = batch.end_offset();
}

void truncate_to(const Broker& broker, Offset offset) {
  LogView& log = broker.view;
  if (offset >= log.log_end_offset) return drop_epochs_from(log, log.log_end_offset);
  broker.note(Event::follower_truncates);
  if (offset < log.high_watermark) broker.note(Event::truncation_below_high_watermark);
  if (offset < log.segments.front()) return restart_log_at(broker, offset);

  drop_batches_from(log, offset);
  const Offset end = log.log_end_offset;
  while (log.segments.back() > end) {
    log.segments.pop_back();
    broker.note(Event::truncation_deletes_segment);
  }
  drop_epochs_from(log, end);
  log.high_watermark = std::min(log.high_watermark, end);
  log.flushed_offset = broker.rules.durable_truncation ? end : std::min(log.flushed_offset, end);
  if (end < log.log_start_offset) set_log_start(broker, end);
}

void restart_log_at(const Broker& broker, Offset offset) {
  LogView& log = broker.view;
  erase_log(log);
  log.segments.push_back(offset);
  log.log_end_offset = log.high_watermark = log.flushed_offset = offset;
  set_log_start(broker, offset);
}

void raise_log_start(const Broker& broker, Offset offset) {
  if (offset <= broker.view.log_start_offset) return;
  set_log_start(broker, offset);
  drop_epochs_below(broker.view, offset);
}

void roll_segment(const Broker& broker) {
  flush_log(broker.view);
  broker.view.segments.push_back(broker.view.log_end_offset);
  broker.note(Event::segment_rolls);
}

void expire_segments(const Broker& broker) {
  LogView& log = broker.view;
  // Without KAFKA-5634, records that no follower has copied can expire.
  const Offset limit = broker.rules.kafka_5634 ? log.high_watermark : log.log_end_offset;
  if (log.log_end_offset <= limit && log.segments.back() < log.log_end_offset) roll_segment(broker);
  while (log.segments.size() > 1 && log.segments[1] <= limit) {
    log.segments.erase(log.segments.begin());
    broker.note(Event::segment_expires);
  }
  const Offset first = log.segments.front();
  std::erase_if(log.batches, [first](const Batch& batch) { return batch.base_offset < first; });
  raise_log_start(broker, first);
}

void flush_log(LogView& log) { log.flushed_offset = log.log_end_offset; }

void checkpoint_offsets(const Broker& broker) {
  broker.state.disk.high_watermark_checkpoint = broker.view.high_watermark;
  broker.state.disk.log_start_checkpoint = broker.view.log_start_offset;
}

bool keep_unflushed_batches(LogView& log, int count) {
  const std::span<const Batch> unflushed = batches_from(log, log.flushed_offset);
  const bool loses = static_cast<std::size_t>(count) < unflushed.size();
  if (loses) drop_batches_from(log, unflushed[count].base_offset);
  flush_log(log);
  return loses;
}

void recover_log(const Broker& broker) {
  LogView& log = broker.view;
  const Disk& disk = broker.state.disk;
  if (log.segments.empty()) return;
  const Offset start = std::max(disk.log_start_checkpoint, log.segments.front());
  if (log.log_end_offset < start) restart_log_at(broker, start);
  log.log_start_offset = start;
  drop_epochs_from(log, log.log_end_offset);
  drop_epochs_below(log, start);

  log.high_watermark = std::max(disk.high_watermark_checkpoint, start);
  if (log.high_watermark > log.log_end_offset) {
    broker.note(Event::checkpoint_beyond_log_end);
    if (broker.rules.kafka_539) log.high_watermark = log.log_end_offset;
  }
}

void erase_log(LogView& log) {
  log.log_start_offset = log.log_end_offset = log.high_watermark = log.flushed_offset = 0;
  log.batches.clear();
  log.epoch_cache.clear();
  log.segments.clear();
}

}  // namespace tidemark::model
