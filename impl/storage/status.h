// How storage failures reach the caller. The library throws nothing of its own.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "tidemark/impl/storage/assert.h"

namespace tidemark::impl {

enum class Failure { none, not_found, disk_full, io_error, corrupt };

// Success, which costs one null pointer, or a failure with a message that names the file.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Failure failure, std::string message)
      : detail_(std::make_shared<const Detail>(Detail{failure, std::move(message)})) {}

  bool ok() const { return detail_ == nullptr; }
  Failure failure() const { return ok() ? Failure::none : detail_->failure; }
  std::string message() const { return ok() ? "ok" : detail_->message; }
  const Status& status() const { return *this; }

 private:
  struct Detail {
    Failure failure;
    std::string message;
  };
  std::shared_ptr<const Detail> detail_;
};

// A value, or the failure that prevented it.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status status) : status_(std::move(status)) { TIDEMARK_IMPL_ASSERT(!status_.ok()); }

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }

  T& operator*() {
    TIDEMARK_IMPL_ASSERT(value_.has_value());
    return *value_;
  }
  T* operator->() { return &**this; }

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace tidemark::impl

// Returns from the enclosing function if a Status or Result is a failure.
#define TIDEMARK_TRY(expression)                          \
  do {                                                    \
    if (auto&& outcome_ = (expression); !outcome_.ok()) { \
      return outcome_.status();                           \
    }                                                     \
  } while (false)
