// All that the log needs from a disk, with POSIX's promises and no more: a file's bytes are durable
// once the file is synced, and its name once its directory is.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tidemark/impl/storage/status.h"
#include "tidemark/impl/storage/types.h"

namespace tidemark::impl {

class File {
 public:
  virtual ~File() = default;

  virtual uint64_t size() const = 0;
  // Fills all of `into`; reading past the end is a failure.
  virtual Status read(uint64_t position, std::span<char> into) = 0;
  // A failed append may leave any prefix of `bytes` behind, which size() includes.
  virtual Status append(BytesView bytes) = 0;
  virtual Status truncate(uint64_t size) = 0;
  virtual Status sync() = 0;
};

enum class OpenMode {
  existing,  // Failure::not_found if there is no such entry.
  create,    // Makes it if need be. A file is emptied; a directory keeps its entries.
};

// Names are single path components.
class Directory {
 public:
  virtual ~Directory() = default;

  // For messages only.
  virtual std::string path() const = 0;
  virtual Result<std::unique_ptr<File>> open_file(std::string_view name, OpenMode mode) = 0;
  virtual Result<std::unique_ptr<Directory>> open_directory(std::string_view name,
                                                            OpenMode mode) = 0;
  // In ascending order.
  virtual Result<std::vector<std::string>> list() = 0;
  // Atomically replaces the file `to`, if there is one.
  virtual Status rename(std::string_view from, std::string_view to) = 0;
  // Removes a file or an empty directory. It is no failure if there is none.
  virtual Status remove(std::string_view name) = 0;
  virtual Status sync() = 0;
};

Result<Bytes> read_file(Directory& directory, std::string_view name);

// Durably replaces a file, so that a power loss at any point leaves its old or its new contents.
Status replace_file(Directory& directory, std::string_view name, BytesView contents);

// Removes a directory and the files in it. It is no failure if there is none.
Status remove_directory(Directory& parent, std::string_view name);

}  // namespace tidemark::impl
