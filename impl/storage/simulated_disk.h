// The file-system interface in memory, on a disk that keeps only what was promised to be durable.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string_view>

#include "tidemark/impl/storage/file_system.h"

namespace tidemark::impl {

class SimulatedDisk {
 public:
  // Says how many of the bytes appended to a file since its last sync reached the disk anyway.
  using Survivors = std::function<size_t(std::string_view file_name, BytesView unsynced)>;

  SimulatedDisk();
  // Copies the contents, and what a power loss would undo; not the faults or the watcher.
  SimulatedDisk(const SimulatedDisk& other);
  SimulatedDisk& operator=(const SimulatedDisk&) = delete;
  ~SimulatedDisk();

  // The disk must outlive this and everything opened through it.
  std::unique_ptr<Directory> root();

  // Undoes every creation, rename and removal since the directory's last sync and every truncation
  // since the file's. Of unsynced appends it keeps what `survivors` says, or nothing, asking in
  // the order of names. Close all files first.
  void lose_power(const Survivors& survivors = nullptr);

  // Appends beyond this total are cut short and fail with Failure::disk_full.
  void set_capacity(uint64_t bytes) { capacity_ = bytes; }
  uint64_t bytes_used() const { return bytes_used_; }

  // After `operations` more operations, the next `count` fail with Failure::io_error. A failing
  // append writes half of its bytes.
  void fail_after(uint64_t operations, uint64_t count = forever);
  void stop_failing() { fail_after(0, 0); }
  uint64_t failures_injected() const { return failures_injected_; }

  uint64_t operations() const { return operations_; }
  uint64_t bytes_read() const { return bytes_read_; }

  // Called before each append, sync, truncation, rename and removal.
  std::function<void(bool destroys_data)> before_change;

  static constexpr uint64_t forever = std::numeric_limits<uint64_t>::max();

 private:
  struct Node;
  class OpenFile;
  class OpenDirectory;

  Status begin_operation(std::string_view action, const Node& node);
  Status begin_change(std::string_view action, const Node& node, bool destroys_data = false);

  uint64_t capacity_ = forever;
  uint64_t bytes_used_ = 0;
  uint64_t bytes_read_ = 0;
  uint64_t operations_ = 0;
  uint64_t operations_before_failure_ = 0;
  uint64_t failures_left_ = 0;
  uint64_t failures_injected_ = 0;
  std::shared_ptr<Node> root_;
};

}  // namespace tidemark::impl
