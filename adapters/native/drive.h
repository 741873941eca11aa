// A broker's disk, with the faults that the harness plays on it.
#pragma once

#include <memory>

#include "tidemark/adapters/native/native_target.h"
#include "tidemark/impl/storage/file_system.h"

namespace tidemark::native {

// No process may be using it during a fault.
class Drive {
 public:
  virtual ~Drive() = default;

  virtual std::unique_ptr<impl::Directory> open() = 0;
  virtual void erase() = 0;
  // Of the log's unsynced bytes, `surviving_bytes` reach the disk. A drive that cannot tell what
  // was synced takes it to be the batches below `flushed_offset`.
  virtual void lose_power(impl::Offset flushed_offset, size_t surviving_bytes) = 0;
};

// It starts empty, and leaves nothing behind.
std::unique_ptr<Drive> make_drive(Disk disk, BrokerId owner);

}  // namespace tidemark::native
