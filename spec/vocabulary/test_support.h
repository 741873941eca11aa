// What the tests of file readers and writers share.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "tidemark/spec/vocabulary/names.h"

namespace tidemark {

// The message of the InputError that the call throws.
template <typename Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

// An empty directory that is removed with this object.
class ScratchDirectory {
 public:
  ScratchDirectory() : path_(std::filesystem::temp_directory_path() / "tidemark-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& entry) const { return path_ + "/" + entry; }

 private:
  std::string path_;
};

}  // namespace tidemark
