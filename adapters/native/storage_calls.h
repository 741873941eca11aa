// The calls that a rehearsal makes on a storage layer, with arguments drawn to suit its log.
#pragma once

#include <functional>

#include "tidemark/adapters/native/spare_machine.h"

namespace tidemark::native {

struct Call {
  const char* name;
  std::function<impl::Status(SpareMachine&)> make;
  bool idempotent = true;
  // Throws TargetFailure if the call, which has just succeeded, did not do its work. May be empty.
  std::function<void(SpareMachine&)> verify;
  // It is a call of this log, and not of the log directory.
  bool on_log = true;
};

// The kinds are numbered from 0. A log that has failed must refuse each of the first group.
inline constexpr int log_call_count = 12;
inline constexpr int directory_call_count = 4;
Call log_call(int kind, const LogView& log, Chance& chance);
Call directory_call(int kind, Chance& chance);

}  // namespace tidemark::native
