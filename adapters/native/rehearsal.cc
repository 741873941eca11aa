#include "tidemark/adapters/native/rehearsal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "tidemark/adapters/native/translate.h"

namespace tidemark::native {
namespace {

using impl::Failure;
using impl::Log;

constexpr WriteId rehearsed_write = 30001;
constexpr std::array companion_suffixes{".timeindex", ".txnindex", ".snapshot"};

struct Call {
  const char* name;
  std::function<impl::Status(SpareMachine&)> make;
};

// Each call that a log with this content takes, with arguments that suit it.
std::vector<Call> log_calls(const LogView& log, Chance& chance) {
  const Epoch epoch =
      (log.epoch_cache.empty() ? 0 : log.epoch_cache.back().epoch) + chance.below(2);
  const Offset end = log.log_end_offset;
  const Offset anywhere = chance.between(0, end + 1);
  const Offset committed = chance.between(0, log.high_watermark);
  const Offset readable = chance.between(log.segments.front(), end);
  const auto append = [=](SpareMachine& machine) {
    const std::span<char> batch = machine.payloads.encode(rehearsed_write, 1);
    impl::stamp_batch(batch, end, epoch);
    const impl::BytesView bytes(batch.data(), batch.size());
    impl::BatchHeader header;
    impl::check_batch(bytes, header);
    return machine.log()->append(header, bytes);
  };
  const auto read = [=](SpareMachine& machine) {
    impl::Bytes bytes;
    impl::Status status = machine.log()->read(readable, {}, bytes);
    expect(status.ok() || bytes.empty(), "a failed read returned bytes");
    return status;
  };
  const auto on_log = [](auto member, auto... arguments) {
    return [=](SpareMachine& machine) { return (machine.log()->*member)(arguments...); };
  };
  return {{"append", append},
          {"read", read},
          {"begin_epoch", on_log(&Log::begin_epoch, epoch)},
          {"flush", on_log(&Log::flush)},
          {"roll", on_log(&Log::roll)},
          {"truncate", on_log(&Log::truncate, anywhere)},
          {"reset", on_log(&Log::reset, anywhere)},
          {"raise_start_offset", on_log(&Log::raise_start_offset, committed)},
          {"expire_segments", on_log(&Log::expire_segments, anywhere)},
          {"close", [](SpareMachine& machine) { return machine.logs().close(1); }}};
}

std::vector<Call> directory_calls() {
  return {{"checkpoint", [](SpareMachine& machine) { return machine.logs().checkpoint(); }},
          {"delete_log", [](SpareMachine& one) { return one.logs().delete_log(partition()); }},
          {"open_log", [](SpareMachine& one) {
             return one.logs().open_log({"b", 1}, "").status();
           }}};
}

// Each mishap starts from a disk that has been recovered once, and holds a log.
class Rehearsal {
 public:
  Rehearsal(SpareMachine& machine, const LogView& log, Chance& chance)
      : machine_(machine), log_(log), chance_(chance) {}

  void fail_a_call();
  void damage_indexes();
  void damage_last_segment();
  void remove_segments();
  void add_foreign_files();

  std::string mishap = "a restart";

 private:
  // Opens the log with all of it committed, so that retention has work to do.
  LogView reopen(SpareMachine& machine) const;
  Call draw_call(const LogView& log);
  void check_refuses_everything(const LogView& log);

  SpareMachine& machine_;
  const LogView& log_;
  Chance& chance_;
};

LogView Rehearsal::reopen(SpareMachine& machine) const {
  require(machine.open());
  machine.log()->set_high_watermark(log_.log_end_offset);
  LogView log = log_;
  read_outline(*machine.log(), log);
  return log;
}

Call Rehearsal::draw_call(const LogView& log) {
  Call call = chance_.among(chance_.one_in(5) ? directory_calls() : log_calls(log, chance_));
  mishap += fmt::format(" and {}", call.name);
  return call;
}

void Rehearsal::check_refuses_everything(const LogView& log) {
  const uint64_t operations = machine_.disk.operations();
  LogView present = log;
  read_outline(*machine_.log(), present);
  present.segments = {present.log_end_offset};
  for (const Call& call : log_calls(present, chance_)) {
    expect(!call.make(machine_).ok() && machine_.disk.operations() == operations,
           "a failed log went on taking calls");
  }
}

// A twin on a sound disk shows what the call should do.
void Rehearsal::fail_a_call() {
  const bool full = chance_.one_in(3);
  mishap = full ? "a full disk" : "an I/O error";
  SpareMachine twin(machine_.disk, machine_.options);
  reopen(twin);
  const LogView before = reopen(machine_);
  const Call call = draw_call(before);
  const uint64_t operations_before = twin.disk.operations();
  require(call.make(twin));
  const auto operations = static_cast<int>(twin.disk.operations() - operations_before);
  const LogView after = twin.read();

  impl::SimulatedDisk& disk = machine_.disk;
  const uint64_t resets = machine_.counters.log_resets;
  if (full) {
    disk.set_capacity(disk.bytes_used() + chance_.below(chance_.one_of({30, 200})));
  } else {
    disk.fail_after(chance_.below(operations), 1);
  }
  const impl::Status status = call.make(machine_);
  disk.set_capacity(impl::SimulatedDisk::forever);
  disk.stop_failing();
  expect(full || status.ok() == (operations == 0), "the error was not reported");

  if (machine_.log() != nullptr && !machine_.log()->healthy()) {
    expect(!full || machine_.counters.log_resets > resets, "the log did not stay usable");
    check_refuses_everything(before);
    machine_.recover_from({before, after}, chance_);
    return;
  }
  if (!status.ok()) require(call.make(machine_));
  expect(machine_.read() == after, "the call did not end as on a sound disk");
  // Only a deletion that was repeated may not be durable yet.
  machine_.recover_from({machine_.log() != nullptr || status.ok() ? after : before, after},
                        chance_);
}

void Rehearsal::damage_indexes() {
  mishap = "damaged indexes";
  if (chance_.one_in(2)) require(machine_.logs().close(1));
  const auto files = machine_.log_files();
  for (const Offset base_offset : log_.segments) {
    const std::string name = impl::segment_file_name(base_offset, ".index");
    auto index = impl::read_file(*files, name);
    if (!index.ok() || index->empty() || chance_.one_in(4)) {
      require(files->remove(name));
      continue;
    }
    // The last byte of a field, so that the entry may still look sound.
    char& byte = (*index)[chance_.below(std::ssize(*index)) | 3];
    byte = static_cast<char>(byte + chance_.one_of({-1, 1, batch_bytes, chance_.below(256)}));
    require(impl::replace_file(*files, name, *index));
  }
  machine_.recover_from({log_, log_}, chance_);
}

void Rehearsal::damage_last_segment() {
  mishap = "a damaged batch";
  const auto files = machine_.log_files();
  const std::string name = impl::segment_file_name(log_.segments.back(), ".log");
  impl::Bytes bytes = require(impl::read_file(*files, name));
  if (bytes.empty()) return;
  if (chance_.one_in(2)) require(machine_.log()->flush());
  require(machine_.logs().checkpoint());
  const impl::Offset synced = machine_.log()->recovery_point();

  const int batches_cut = chance_.between(1, narrow(std::ssize(bytes)) / batch_bytes);
  const Batch& victim = log_.batches.end()[-batches_cut];
  // The checksum covers neither the epoch nor the offset. A gap is damage only past the recovery
  // point, since compaction leaves gaps below it.
  constexpr int offset_byte = 6;
  const int byte = victim.base_offset >= synced && chance_.one_in(3)
                       ? offset_byte
                       : chance_.between(first_checked_byte, batch_bytes - 1);
  bytes.end()[byte - batches_cut * batch_bytes] ^= 1;
  require(impl::replace_file(*files, name, bytes));

  const impl::Status status = machine_.open();
  if (victim.base_offset < synced) {
    expect(status.failure() == Failure::corrupt && require(impl::read_file(*files, name)) == bytes,
           "damage to synced records was not refused, with the file left as it was");
    return;
  }
  require(status);
  expect(machine_.read().log_end_offset == std::max(victim.base_offset, log_.log_start_offset),
         "the log was not cut at the damage");
}

void Rehearsal::remove_segments() {
  mishap = "the loss of every segment file";
  const auto files = machine_.log_files();
  for (const Offset base_offset : log_.segments) {
    require(files->remove(impl::segment_file_name(base_offset, ".log")));
  }
  require(machine_.open());
  const LogView log = machine_.read();
  expect(log.batches.empty() && log.epoch_cache.empty(), "the log is not empty");
}

// Kafka derives files from each segment, which are wrong once the segment changes.
void Rehearsal::add_foreign_files() {
  mishap = "other programs' files";
  const auto files = machine_.log_files();
  const char* const suffix = chance_.among(companion_suffixes);
  for (const Offset base_offset : log_.segments) {
    require(impl::replace_file(*files, impl::segment_file_name(base_offset, suffix), ""));
  }
  std::string no_segment = impl::segment_file_name(log_.log_end_offset + 1, ".log");
  no_segment[chance_.below(std::ssize(no_segment))] = chance_.one_of({'-', 'x'});
  require(impl::replace_file(*files, no_segment, "other"));
  const char* const no_log = chance_.one_of({"lost+found", "a-x", "a-01", "a b-1", "a-1.2-delete"});
  require(machine_.disk.root()->open_directory(no_log, impl::OpenMode::create));

  machine_.counters = {};
  const LogView before = reopen(machine_);
  expect(machine_.logs().logs().size() == 1, "a directory was mistaken for a log");
  const size_t unchecked = before.segments.size() - machine_.counters.segments_recovered;
  require(draw_call(before).make(machine_));
  const LogView called = machine_.read();
  const LogView after = machine_.recover_from({called, called}, chance_);
  if (after.segments.empty()) return;

  for (size_t index = 0; index < before.segments.size(); ++index) {
    const Offset base_offset = before.segments[index];
    const bool untouched = index < unchecked && base_offset >= after.segments.front() &&
                           before.segments[index + 1] <= after.segments.back();
    const bool kept = impl::read_file(*files, impl::segment_file_name(base_offset, suffix)).ok();
    expect(kept == untouched, kept ? "a file derived from a changed segment was kept"
                                   : "a file derived from an unchanged segment was deleted");
  }
}

}  // namespace

void rehearse(const impl::SimulatedDisk& copy, const impl::LogOptions& options, LogChange step,
              Chance& chance) {
  SpareMachine machine(copy, options);
  LogView log;
  Rehearsal rehearsal(machine, log, chance);
  try {
    log = machine.recover_from(step, chance);
    if (log.segments.empty()) return;
    const auto go_on = chance.one_of({&Rehearsal::fail_a_call, &Rehearsal::fail_a_call,
                                      &Rehearsal::fail_a_call, &Rehearsal::fail_a_call,
                                      &Rehearsal::damage_indexes, &Rehearsal::damage_last_segment,
                                      &Rehearsal::remove_segments, &Rehearsal::add_foreign_files});
    (rehearsal.*go_on)();
  } catch (const TargetFailure& failure) {
    throw TargetFailure(
        fmt::format("on a copy of the disk from the middle of this step, after {}: {}",
                    rehearsal.mishap, failure.what()));
  }
}

}  // namespace tidemark::native
