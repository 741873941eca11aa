// Assertions that stay on in optimised builds. They guard the library's own logic and what callers
// owe it; bad bytes and failing disks are reported through Status instead.
#pragma once

namespace tidemark::impl {

[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace tidemark::impl

#define TIDEMARK_IMPL_ASSERT(condition) \
  ((condition) ? void() : ::tidemark::impl::assertion_failed(#condition, __FILE__, __LINE__))
