// The file-system interface on a real disk.
#pragma once

#include <memory>
#include <string>

#include "tidemark/impl/storage/file_system.h"

namespace tidemark::impl {

enum class Access { read_write, read_only };

// Opens an existing directory. With Access::read_only, every change made through it fails.
Result<std::unique_ptr<Directory>> open_posix_directory(const std::string& path,
                                                        Access access = Access::read_write);

}  // namespace tidemark::impl
