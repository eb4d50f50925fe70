#pragma once

#include <cukiln/progress.hpp>

#include <string>

namespace cukiln::cli {

/// The user stopped the kernel.
struct Cancelled : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `[=====     ] 52%  520 / 1000 blocks  130 a second  3.69 s left`.
std::string progress_line(std::uint64_t done, std::uint64_t total, const char* unit, double seconds,
                          bool is_cancelled = false);

/// While it lives, a first Ctrl-C cancels the kernel, and a second ends the process.
class Watch {
 public:
  /// If `can_cancel` is false, the first Ctrl-C ends the process.
  Watch(Progress progress, const char* unit, bool can_cancel);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  const Progress& progress() const { return progress_; }

  /// Waits for the kernel, drawing a bar on standard error if `draws`. Throws Cancelled.
  void wait(bool draws) const;

 private:
  Progress progress_;
  const char* unit_;
};

}  // namespace cukiln::cli
