#include "tidemark/impl/storage/posix_file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace tidemark::impl {
namespace {

Status failure_from(int error, std::string_view action, std::string_view path) {
  Failure failure = Failure::io_error;
  if (error == ENOENT) failure = Failure::not_found;
  if (error == ENOSPC || error == EDQUOT) failure = Failure::disk_full;
  return {failure,
          fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(error))};
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  int get() const { return number_; }

 private:
  int number_;
};

class PosixFile final : public File {
 public:
  PosixFile(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

  Status measure() {
    struct stat attributes {};
    if (::fstat(descriptor_.get(), &attributes) != 0) return failure_from(errno, "measure", path_);
    size_ = attributes.st_size;
    return {};
  }

  uint64_t size() const override { return size_; }

  Status read(uint64_t position, std::span<char> into) override {
    while (!into.empty()) {
      const ssize_t count =
          ::pread(descriptor_.get(), into.data(), into.size(), static_cast<off_t>(position));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return failure_from(errno, "read", path_);
      if (count == 0) {
        return {Failure::io_error, fmt::format("cannot read {}: it ends at {}", path_, position)};
      }
      into = into.subspan(count);
      position += count;
    }
    return {};
  }

  Status append(BytesView bytes) override {
    while (!bytes.empty()) {
      const ssize_t count =
          ::pwrite(descriptor_.get(), bytes.data(), bytes.size(), static_cast<off_t>(size_));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return failure_from(errno, "write", path_);
      bytes.remove_prefix(count);
      size_ += count;
    }
    return {};
  }

  Status truncate(uint64_t size) override {
    TIDEMARK_IMPL_ASSERT(size <= size_);
    while (::ftruncate(descriptor_.get(), static_cast<off_t>(size)) != 0) {
      if (errno != EINTR) return failure_from(errno, "truncate", path_);
    }
    size_ = size;
    return {};
  }

  Status sync() override {
    if (::fdatasync(descriptor_.get()) != 0) return failure_from(errno, "sync", path_);
    return {};
  }

 private:
  Descriptor descriptor_;
  std::string path_;
  uint64_t size_ = 0;
};

class PosixDirectory final : public Directory {
 public:
  static Result<std::unique_ptr<Directory>> open(int parent, const std::string& name,
                                                 std::string path, Access access) {
    const int descriptor = ::openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return failure_from(errno, "open", path);
    return {std::make_unique<PosixDirectory>(descriptor, std::move(path), access)};
  }

  PosixDirectory(int descriptor, std::string path, Access access)
      : descriptor_(descriptor), path_(std::move(path)), access_(access) {}

  std::string path() const override { return path_; }

  Result<std::unique_ptr<File>> open_file(std::string_view name, OpenMode mode) override {
    int flags = O_CLOEXEC | (access_ == Access::read_only ? O_RDONLY : O_RDWR);
    if (mode == OpenMode::create) {
      TIDEMARK_TRY(require_writable("create", name));
      flags |= O_CREAT | O_TRUNC;
    }
    const int descriptor = ::openat(descriptor_.get(), std::string(name).c_str(), flags, 0666);
    if (descriptor < 0) return last_failure("open", name);
    auto file = std::make_unique<PosixFile>(descriptor, path_of(name));
    TIDEMARK_TRY(file->measure());
    return {std::move(file)};
  }

  Result<std::unique_ptr<Directory>> open_directory(std::string_view name, OpenMode mode) override {
    const std::string terminated(name);
    if (mode == OpenMode::create) {
      TIDEMARK_TRY(require_writable("create", name));
      if (::mkdirat(descriptor_.get(), terminated.c_str(), 0777) != 0 && errno != EEXIST) {
        return last_failure("create", name);
      }
    }
    return open(descriptor_.get(), terminated, path_of(name), access_);
  }

  Result<std::vector<std::string>> list() override {
    dirent** entries = nullptr;
    const int count = ::scandirat(descriptor_.get(), ".", &entries, nullptr, nullptr);
    if (count < 0) return failure_from(errno, "list", path_);
    std::vector<std::string> names;
    for (dirent* entry : std::span(entries, count)) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
      std::free(entry);
    }
    std::free(entries);
    std::sort(names.begin(), names.end());
    return names;
  }

  Status rename(std::string_view from, std::string_view to) override {
    TIDEMARK_TRY(require_writable("rename", from));
    if (::renameat(descriptor_.get(), std::string(from).c_str(), descriptor_.get(),
                   std::string(to).c_str()) != 0) {
      return last_failure("rename", from);
    }
    return {};
  }

  Status remove(std::string_view name) override {
    TIDEMARK_TRY(require_writable("remove", name));
    const std::string terminated(name);
    int outcome = ::unlinkat(descriptor_.get(), terminated.c_str(), 0);
    if (outcome != 0 && errno == EISDIR) {
      outcome = ::unlinkat(descriptor_.get(), terminated.c_str(), AT_REMOVEDIR);
    }
    if (outcome != 0 && errno != ENOENT) return last_failure("remove", name);
    return {};
  }

  Status sync() override {
    if (::fsync(descriptor_.get()) != 0) return failure_from(errno, "sync", path_);
    return {};
  }

 private:
  std::string path_of(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

  Status last_failure(std::string_view action, std::string_view name) const {
    const int error = errno;
    return failure_from(error, action, path_of(name));
  }

  Status require_writable(std::string_view action, std::string_view name) const {
    return access_ == Access::read_only ? failure_from(EROFS, action, path_of(name)) : Status();
  }

  Descriptor descriptor_;
  std::string path_;
  Access access_;
};

}  // namespace

Result<std::unique_ptr<Directory>> open_posix_directory(const std::string& path, Access access) {
  return PosixDirectory::open(AT_FDCWD, path, path, access);
}

}  // namespace tidemark::impl
