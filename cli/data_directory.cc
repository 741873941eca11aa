#include "tidemark/cli/data_directory.h"

#include <filesystem>

namespace tidemark::cli {

std::string data_directory() {
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const std::filesystem::path installed = program.parent_path().parent_path() / "share/tidemark";
  return std::filesystem::is_directory(installed, ignored) ? installed.string()
                                                           : TIDEMARK_SOURCE_DIRECTORY;
}

}  // namespace tidemark::cli
