#include "shim/command/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "support/files.hpp"
#include "support/format.hpp"

namespace cukiln::session {
namespace {

enum ShellStatus { cannot_run = 126, not_found = 127, signalled = 128 };

/// Blocks the signals that the command waits for, and remembers what the program is to inherit.
class Signals {
 public:
  Signals() {
    sigemptyset(&awaited_);
    for (const int number :
         {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
      sigaddset(&awaited_, number);
    }
    sigprocmask(SIG_BLOCK, &awaited_, &inherited_mask_);
    // Were it ignored, the program's status would be lost.
    inherited_handler_ = std::signal(SIGCHLD, SIG_DFL);
  }

  void restore() const {
    std::signal(SIGCHLD, inherited_handler_);
    sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
  }

  /// Returns the wait status of `child`.
  int forward_until_end(pid_t child) const {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      siginfo_t signal{};
      if (sigwaitinfo(&awaited_, &signal) < 0 || signal.si_signo == SIGCHLD) continue;
      // A terminal sends these keys to the whole process group, so the program has them already.
      const bool is_key =
          signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
      if (!is_key && signal.si_pid != child) kill(child, signal.si_signo);
    }
    return status;
  }

 private:
  sigset_t awaited_;
  sigset_t inherited_mask_;
  void (*inherited_handler_)(int);
};

/// Returns only on failure, with `errno`.
int become(std::vector<std::string>& words, const Variables& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  execvp(pointers[0], pointers.data());
  return errno;
}

Ending failure_to_start(const std::string& program, int error) {
  std::string reason = std::strerror(error);
  if (error == ENOENT && program.find('/') == std::string::npos) {
    reason =
        is_file(program) ? "it is not on the PATH; write ./" + program : "it is not on the PATH";
  }
  return {error == ENOENT ? not_found : cannot_run,
          formatted("cannot run {}: {}", program, reason)};
}

}  // namespace

Ending run_child(std::vector<std::string> words, const Variables& variables) {
  const Signals signals;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return failure_to_start(words[0], errno);
  const FileDescriptor reader(ends[0]);
  FileDescriptor writer(ends[1]);

  const pid_t child = fork();
  if (child < 0) return failure_to_start(words[0], errno);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be forwarded.
    signals.restore();
    const int error = become(words, variables);
    _exit(write(writer.number(), &error, sizeof error) > 0 ? not_found : cannot_run);
  }
  writer = FileDescriptor();

  const int status = signals.forward_until_end(child);
  if (int error = 0; read(reader.number(), &error, sizeof error) > 0) {
    return failure_to_start(words[0], error);
  }
  if (WIFEXITED(status)) return {WEXITSTATUS(status)};
  const int number = WTERMSIG(status);
  if (number == SIGINT || number == SIGPIPE) return {signalled + number};
  return {signalled + number, formatted("{} was killed: {}", words[0], strsignal(number))};
}

}  // namespace cukiln::session
