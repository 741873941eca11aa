#include "tidemark/impl/storage/assert.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace tidemark::impl {

void assertion_failed(const char* condition, const char* file, int line) {
  // Without the checkout's location, the message is the same on every machine.
  std::string_view place = file;
  if (const size_t root = place.rfind("impl/"); root != std::string_view::npos) {
    place.remove_prefix(root);
  }
  fmt::print(stderr, "{}:{}: assertion failed: {}\n", place, line, condition);
  std::abort();
}

}  // namespace tidemark::impl
