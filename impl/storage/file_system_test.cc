#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "tidemark/impl/storage/posix_file_system.h"
#include "tidemark/impl/storage/simulated_disk.h"
#include "tidemark/impl/storage/test_support.h"

namespace tidemark::impl {
namespace {

using Names = std::vector<std::string>;

void expect_file_system_contract(Directory& root) {
  EXPECT_EQ(root.open_file("absent", OpenMode::existing).status().failure(), Failure::not_found);
  const auto directory = must(root.open_directory("d", OpenMode::create));
  const auto file = must(directory->open_file("b", OpenMode::create));
  must(file->append("hello world"));
  must(file->truncate(5));
  must(file->append("!"));
  EXPECT_EQ(must(read_file(*directory, "b")), "hello!");
  Bytes too_much(7, '\0');
  EXPECT_EQ(file->read(0, too_much).failure(), Failure::io_error);

  must(replace_file(*directory, "a", "a long first version"));
  must(replace_file(*directory, "a", "second"));
  EXPECT_EQ(must(read_file(*directory, "a")), "second");
  EXPECT_EQ(must(directory->list()), (Names{"a", "b"}));
  EXPECT_FALSE(root.remove("d").ok());
  must(remove_directory(root, "d"));
  must(root.remove("d"));
  EXPECT_EQ(must(root.list()), Names{});
}

class PosixTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(path.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(path); }

  std::string path = testing::TempDir() + "tidemark-test-XXXXXX";
};

TEST_F(PosixTest, keeps_the_contract) {
  expect_file_system_contract(*must(open_posix_directory(path)));
}

TEST_F(PosixTest, read_only_access_changes_nothing) {
  must(replace_file(*must(open_posix_directory(path)), "a", "kept"));
  const auto root = must(open_posix_directory(path, Access::read_only));
  EXPECT_EQ(root->remove("a").message(), "cannot remove " + path + "/a: Read-only file system");
  EXPECT_FALSE(root->open_file("a", OpenMode::create).ok());
  EXPECT_FALSE(root->rename("a", "b").ok());
  EXPECT_FALSE(must(root->open_file("a", OpenMode::existing))->append("more").ok());
  EXPECT_EQ(must(read_file(*root, "a")), "kept");
}

TEST_F(PosixTest, write_that_is_cut_short_is_reported_and_counted) {
  const auto file = must(must(open_posix_directory(path))->open_file("a", OpenMode::create));
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight{4, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const Status status = file->append("too long");
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(status.message(), "cannot write " + path + "/a: File too large");
  EXPECT_EQ(file->size(), 4);
}

class SimulatedDiskTest : public testing::Test {
 protected:
  std::unique_ptr<File> open(std::string_view name) {
    return must(root->open_file(name, OpenMode::existing));
  }

  SimulatedDisk disk;
  std::unique_ptr<Directory> root = disk.root();
};

TEST_F(SimulatedDiskTest, keeps_the_contract) {
  expect_file_system_contract(*root);
  EXPECT_EQ(disk.bytes_used(), 0);
}

TEST_F(SimulatedDiskTest, power_loss_tears_unsynced_appends) {
  must(replace_file(*root, "a", "synced"));
  must(open("a")->append(" and not"));
  disk.lose_power([](std::string_view, BytesView unsynced) { return unsynced.size() - 4; });
  EXPECT_EQ(must(read_file(*root, "a")), "synced and");
}

TEST_F(SimulatedDiskTest, power_loss_undoes_an_unsynced_truncation) {
  must(replace_file(*root, "a", "synced"));
  must(open("a")->truncate(2));
  must(open("a")->append("stem"));
  disk.lose_power();
  EXPECT_EQ(must(read_file(*root, "a")), "synced");
}

TEST_F(SimulatedDiskTest, power_loss_undoes_unsynced_names) {
  for (const char* name : {"a", "b", "c"}) must(replace_file(*root, name, name));
  must(root->rename("a", "b"));
  must(root->remove("c"));
  must(must(root->open_file("d", OpenMode::create))->sync());
  disk.lose_power();
  EXPECT_EQ(must(root->list()), (Names{"a", "b", "c"}));
  EXPECT_EQ(must(read_file(*root, "b")), "b");
  EXPECT_EQ(disk.bytes_used(), 3);
}

TEST_F(SimulatedDiskTest, replacing_a_file_is_atomic_wherever_power_fails) {
  for (uint64_t operations = 0;; ++operations) {
    must(replace_file(*root, "a", "old"));
    disk.fail_after(operations);
    const bool replaced = replace_file(*root, "a", "new").ok();
    disk.stop_failing();
    disk.lose_power();
    EXPECT_EQ(must(read_file(*root, "a")), replaced ? "new" : "old");
    if (replaced) break;
  }
}

}  // namespace
}  // namespace tidemark::impl
