// A broker's disk, with the faults that the harness plays on it.
#pragma once

#include <memory>

#include "tidemark/adapters/native/native_target.h"
#include "tidemark/impl/storage/simulated_disk.h"

namespace tidemark::native {

// No process may be using it during a fault.
class Drive {
 public:
  virtual ~Drive() = default;

  virtual std::unique_ptr<impl::Directory> open() = 0;
  // Null for real files. It is valid until erase().
  virtual impl::SimulatedDisk* simulated() { return nullptr; }
  virtual void erase() = 0;
  // Of the log's unsynced bytes, `surviving_bytes` reach the disk. A drive that cannot tell what
  // was synced takes it to be the batches below `flushed_offset`.
  virtual void lose_power(impl::Offset flushed_offset, size_t surviving_bytes) = 0;
};

// It starts empty, and leaves nothing behind.
std::unique_ptr<Drive> make_drive(Disk disk, BrokerId owner);

}  // namespace tidemark::native
