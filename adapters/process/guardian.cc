#include "tidemark/adapters/process/guardian.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace tidemark::process {
namespace {

using namespace std::chrono_literals;

pid_t parent_of(pid_t process) {
  const std::string path = "/proc/" + std::to_string(process) + "/stat";
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return -1;
  std::array<char, 256> buffer{};
  const ssize_t size = read(fd, buffer.data(), buffer.size() - 1);
  close(fd);
  // The line reads "id (name) state parent ...", and the name may hold anything.
  const std::string_view line(buffer.data(), size < 0 ? 0 : size);
  const std::size_t name_end = line.rfind(')');
  if (name_end == std::string_view::npos || name_end + 4 >= line.size()) return -1;
  return static_cast<pid_t>(std::strtol(&line[name_end + 4], nullptr, 10));
}

// Returns whether it killed any. A child's id cannot be reused before we have waited for it.
bool kill_children() {
  DIR* const processes = opendir("/proc");
  if (processes == nullptr) return false;
  bool killed = false;
  while (const dirent* entry = readdir(processes)) {
    const auto process = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (process > 0 && parent_of(process) == getpid()) killed |= kill(process, SIGKILL) == 0;
  }
  closedir(processes);
  return killed;
}

// Each child that dies hands its own children to us.
void kill_descendants() {
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) continue;
    if (!kill_children()) return;
    waitpid(-1, nullptr, 0);
  }
}

// Reaps orphans, but leaves the target a zombie, which keeps its group's id from being reused.
bool has_ended(pid_t target) {
  for (;;) {
    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0) return true;
    if (ended.si_pid == 0 || ended.si_pid == target) return ended.si_pid == target;
    waitpid(ended.si_pid, nullptr, 0);
  }
}

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

bool ends_within(pid_t target, std::chrono::milliseconds patience) {
  const sigset_t child_ended = signal_set({SIGCHLD});
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!has_ended(target)) {
    const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
    if (left <= 0s) return false;
    const timespec timeout{.tv_sec = left / 1s, .tv_nsec = (left % 1s).count()};
    sigtimedwait(&child_ended, nullptr, &timeout);
  }
  return true;
}

int watch(pid_t harness, pid_t target) {
  const sigset_t events = signal_set({SIGCHLD, SIGHUP, SIGTERM});
  // SIGHUP also comes when only the thread that forked us ends, so it is just a cue to look.
  while (!has_ended(target) && getppid() == harness) {
    if (sigwaitinfo(&events, nullptr) == SIGTERM) break;
  }
  // The harness's death closed the target's stdin. Either way, it gets a moment to tidy up.
  if (!ends_within(target, getppid() == harness ? 0ms : 100ms)) {
    kill(-target, SIGTERM);
    ends_within(target, 300ms);
  }
  kill(-target, SIGKILL);
  kill(target, SIGKILL);
  int status = 0;
  waitpid(target, &status, 0);
  kill_descendants();
  return status;
}

[[noreturn]] void be_target(const std::function<int()>& body, pid_t guardian) noexcept {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != guardian) _exit(EXIT_FAILURE);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  const sigset_t none = signal_set({});
  sigprocmask(SIG_SETMASK, &none, nullptr);
  _exit(body());
}

[[noreturn]] void be_guardian(const std::function<int()>& body, int status_fd,
                              pid_t harness) noexcept {
  // Its own group and name spare it from signals meant for all of the harness's processes.
  setpgid(0, 0);
  prctl(PR_SET_NAME, "guardian");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  std::signal(SIGCHLD, SIG_DFL);

  const pid_t guardian = getpid();
  const pid_t target = fork();
  if (target < 0) _exit(EXIT_FAILURE);
  if (target == 0) {
    close(status_fd);
    be_target(body, guardian);
  }
  setpgid(target, target);

  // A pipe that stayed open here would hide its end from whoever reads it.
  dup2(status_fd, 0);
  closefrom(1);
  const int status = watch(harness, target);
  _exit(write(0, &status, sizeof status) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace

pid_t fork_guarded(const std::function<int()>& body, int status_fd) {
  // Otherwise the target could print what we have buffered.
  std::fflush(nullptr);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t harness = getpid();
  const pid_t guardian = fork();
  if (guardian == 0) be_guardian(body, status_fd, harness);
  const int fork_error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = fork_error;
  return guardian;
}

}  // namespace tidemark::process
