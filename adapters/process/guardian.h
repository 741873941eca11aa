// A guardian is a process between the harness and a target. The harness cannot clean up after
// SIGKILL, so the guardian does it: it adopts the target's orphans, even those that left its
// session, and kills them all once the target exits, the harness dies or it is sent SIGTERM.
#pragma once

#include <sys/types.h>

#include <functional>

namespace tidemark::process {

// Forks a guardian, which forks a process that runs `body` and exits with what that returns. When
// all its descendants are gone, the guardian writes that process's wait status, as an int, to
// `status_fd` and exits. Returns the guardian's id, or -1 with errno set.
pid_t fork_guarded(const std::function<int()>& body, int status_fd);

}  // namespace tidemark::process
