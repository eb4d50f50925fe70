#pragma once

#include "ptx/module.hpp"
#include "ptx/progress/analysis.hpp"

namespace cukiln::ptx::progress {

/// Gives `kernel`, of `module`, a last parameter for a Progress, which each block advances as its
/// last thread ends. If `cancellable`, a block that starts after the cancel ends at once,
/// uncounted.
void instrument(Module& module, Function& kernel, const Analysis& analysis, bool cancellable);

}  // namespace cukiln::ptx::progress
