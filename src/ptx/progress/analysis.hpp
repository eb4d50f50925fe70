#pragma once

#include <span>
#include <string>

#include "ptx/module.hpp"

namespace cukiln::ptx::progress {

/// What a kernel and the functions that it calls do, as far as instrumenting it is concerned.
struct Analysis {
  /// Its threads meet, at a barrier or in a warp's operation, which counts ended threads as there.
  bool has_barriers = false;
  std::string why_not_countable;    ///< Empty if its blocks can be counted.
  std::string why_not_cancellable;  ///< Empty if no block can be waiting for a skipped one.
};

/// `kernel` is in `home`, which is one of `modules`.
Analysis analyze(std::span<const Module> modules, const Module& home, const Function& kernel);

}  // namespace cukiln::ptx::progress
