// Directories that released versions wrote. They are never written again: each must keep opening.
#include <gtest/gtest.h>

#include <filesystem>

#include "tidemark/impl/storage/log_directory.h"
#include "tidemark/impl/storage/posix_file_system.h"
#include "tidemark/impl/storage/simulated_disk.h"
#include "tidemark/impl/storage/test_support.h"

namespace tidemark::impl {
namespace {

// Opening changes a directory, so it gets a copy.
void copy_into(Directory& to, const std::filesystem::path& from) {
  const auto source = must(open_posix_directory(from, Access::read_only));
  for (const auto& entry : std::filesystem::directory_iterator(from)) {
    const std::string name = entry.path().filename();
    if (entry.is_directory()) {
      copy_into(*must(to.open_directory(name, OpenMode::create)), entry.path());
    } else {
      must(replace_file(to, name, must(read_file(*source, name))));
    }
  }
}

TEST(Released, format_1_opens_whole) {
  SimulatedDisk disk;
  copy_into(*disk.root(), "impl/storage/released/1");
  StorageCounters counters;
  const auto logs = must(LogDirectory::open(disk.root(), {}, counters));
  EXPECT_EQ(logs->clean_shutdown_epoch(), 7);

  Log& log = *logs->logs().at({"orders", 0});
  EXPECT_EQ(log.start_offset(), 1);
  EXPECT_EQ(log.high_watermark(), 5);
  EXPECT_EQ(log.segments().size(), 2);
  EXPECT_EQ(log.epochs().latest_epoch(), 2);
  Bytes batches;
  must(log.read(1, {}, batches));
  EXPECT_EQ(values_in(batches), (std::vector<Bytes>{"b", "c", "c", "d", "e"}));
}

}  // namespace
}  // namespace tidemark::impl
