#include "tidemark/adapters/native/spare_machine.h"

#include <algorithm>

#include "tidemark/adapters/native/translate.h"

namespace tidemark::native {
namespace {

bool holds(const LogView& log, const Batch& batch) {
  return std::find(log.batches.begin(), log.batches.end(), batch) != log.batches.end();
}

Epoch epoch_at(const LogView& log, Offset offset) {
  Epoch epoch = unknown;
  for (const EpochEntry& entry : log.epoch_cache) {
    if (entry.start_offset <= offset) epoch = entry.epoch;
  }
  return epoch;
}

void check_recovered(const LogView& log, LogChange change, bool power_lost) {
  const auto& [before, after] = change;
  const Offset start = std::max(before.log_start_offset, after.log_start_offset);
  for (const Batch& batch : log.batches) {
    expect(holds(before, batch) || holds(after, batch), "recovery brought back a removed batch");
    const Offset last = batch.end_offset() - 1;
    const Epoch epoch = epoch_at(log, last);
    expect(last < start || epoch == batch.leader_epoch || epoch == epoch_at(before, last),
           "recovery left a batch under the wrong leader epoch");
  }
  for (const Batch& batch : before.batches) {
    const bool durable = !power_lost || batch.end_offset() <= before.flushed_offset;
    expect(!durable || batch.end_offset() <= start || !holds(after, batch) || holds(log, batch),
           "recovery lost a durable batch");
  }
  expect(log.log_start_offset <= start, "recovery raised the log start offset");
  expect(before.log_start_offset != after.log_start_offset || before.batches != after.batches ||
             log.log_start_offset == start,
         "recovery lowered the log start offset");
  for (const EpochEntry& entry : log.epoch_cache) {
    expect(entry.start_offset >= log.log_start_offset && entry.start_offset < log.log_end_offset,
           "recovery left a leader epoch outside the log");
  }
}

}  // namespace

impl::Status SpareMachine::open() {
  logs_.reset();
  auto opened = impl::LogDirectory::open(disk.root(), options, counters);
  if (opened.ok()) logs_ = std::move(*opened);
  return opened.status();
}

void SpareMachine::lose_power(Chance& chance) {
  logs_.reset();
  disk.lose_power([&](std::string_view /*name*/, impl::BytesView unsynced) {
    return chance.one_of({0, chance.below(std::ssize(unsynced)), narrow(std::ssize(unsynced))});
  });
}

impl::Log* SpareMachine::log() {
  const auto found = logs_->logs().find(partition());
  return found == logs_->logs().end() ? nullptr : found->second.get();
}

std::unique_ptr<impl::Directory> SpareMachine::log_files() {
  return require(disk.root()->open_directory(impl::partition_directory_name(partition()),
                                             impl::OpenMode::existing));
}

LogView SpareMachine::read() {
  LogView view;
  if (log() == nullptr) return view;
  read_outline(*log(), view);
  impl::Bytes bytes;
  Offset next = view.segments.front();
  for (; next < view.log_end_offset; next = view.batches.back().end_offset()) {
    require(log()->read(next, {.max_bytes = 1}, bytes));
    payloads.decode(bytes, view.batches);
    expect(bytes.size() == batch_bytes && view.batches.back().base_offset == next,
           "a read did not return the batch at its offset");
  }
  expect(next == view.log_end_offset && view.segments.front() <= view.log_start_offset &&
             view.log_start_offset <= view.high_watermark && view.high_watermark <= next &&
             view.flushed_offset <= next,
         "the log's offsets are out of order");
  return view;
}

LogView SpareMachine::recover_from(LogChange change, Chance& chance) {
  const bool power_lost = chance.one_in(2);
  if (power_lost) lose_power(chance);
  if (chance.one_in(3)) {
    constexpr int operations_of_recovery = 40;
    const uint64_t failures = disk.failures_injected();
    disk.fail_after(chance.below(operations_of_recovery), 1);
    const bool opened = open().ok();
    expect(opened == (disk.failures_injected() == failures), "recovery hid an I/O error");
    disk.stop_failing();
  }
  require(open());
  LogView view = read();
  check_recovered(view, change, power_lost);
  for (const std::string& name : require(disk.root()->list())) {
    expect(!name.ends_with("-delete"), "recovery did not finish deleting a log");
  }
  return view;
}

}  // namespace tidemark::native
