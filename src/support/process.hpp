#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cukiln {

/// An environment variable; nothing if it is unset or empty.
std::optional<std::string> environment(const char* name);

/// The folders in a variable such as PATH.
std::vector<std::string> environment_folders(const char* name);

std::string working_folder();

/// The cores that this process may run on: its main thread's, whichever thread asks.
std::size_t usable_cores();

/// Lets this thread run on all of those, though it was started by one that is pinned to fewer.
void adopt_process_affinity();

/// Unlike a `std::thread::id`, it is never given to a later thread.
std::uint64_t this_thread_number();

/// This program's file; empty if unknown.
std::string program_path();

/// `path` with links resolved, or as it is if that fails.
std::string real_path(const std::string& path);

struct CommandResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs the program at `arguments[0]`, without a shell, in `folder` if one is given.
CommandResult run_command(const std::vector<std::string>& arguments,
                          const std::string& folder = {});

/// Remembers the process that made it.
class ForkWitness {
 public:
  ForkWitness();

  /// Whether this process is a forked child of that one. No system call.
  bool has_forked() const { return forks_.load(std::memory_order_relaxed) != forks_then_; }

 private:
  static inline std::atomic<unsigned> forks_{0};
  unsigned forks_then_;
};

}  // namespace cukiln
