#pragma once

#include <span>
#include <string>

#include "ptx/module.hpp"

namespace cukiln::ptx::progress {

/// The properties of a kernel and its callees that determine how it can be instrumented.
struct Analysis {
  /// Whether it has barriers or warp collectives, which count exited threads as arrived.
  bool has_barriers = false;
  std::string why_not_countable;    ///< Empty if its blocks can be counted.
  std::string why_not_cancellable;  ///< Empty if no block can be waiting for a skipped one.
};

/// `kernel` is in `home`, which is one of `modules`.
Analysis analyze(std::span<const Module> modules, const Module& home, const Function& kernel);

}  // namespace cukiln::ptx::progress
