#include "crash.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <span>
#include <string_view>

namespace cukiln::cli {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

// The handler may find the heap damaged, so all that it needs is made beforehand.
std::array<struct sigaction, NSIG> earlier_actions;
std::array<char, 4096> crash_advice;
std::array<char, 256 << 10> handler_stack;

/// The path of NVIDIA's innermost library on this thread's stack; empty if there is none.
std::string_view tool_on_stack() {
  std::array<void*, 64> frames{};
  const int count = backtrace(frames.data(), frames.size());
  for (void* frame : std::span(frames).first(count)) {
    Dl_info library{};
    if (dladdr(frame, &library) == 0 || library.dli_fname == nullptr) continue;
    const std::string_view path = library.dli_fname, name = path.substr(path.rfind('/') + 1);
    if (name.starts_with("libnv") || name.starts_with("libcuda.")) return path;
  }
  return {};
}

void on_crash(int signal) {
  sigaction(signal, &earlier_actions[signal], nullptr);
  const std::string_view tool = tool_on_stack();
  if (tool.empty()) {
    std::raise(signal);
    return;
  }
  for (const std::string_view part :
       {std::string_view("cukiln: NVIDIA's "), tool, std::string_view(crash_advice.data())}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  _exit(1);
}

}  // namespace

void report_tool_crashes(const std::vector<std::string>& inputs) {
  fmt::format_to_n(crash_advice.data(), crash_advice.size() - 1,
                   " crashed while it worked on {}. A binary input may be damaged: build it again. "
                   "If none is, try another version of CUDA\n",
                   fmt::join(inputs, ", "));
  tool_on_stack();  // The first backtrace loads the unwinder.
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
    sigaltstack(&stack, nullptr);
  }
  struct sigaction action{};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : crash_signals) sigaction(signal, &action, &earlier_actions[signal]);
}

}  // namespace cukiln::cli
