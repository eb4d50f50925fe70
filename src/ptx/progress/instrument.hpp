#pragma once

#include "ptx/module.hpp"
#include "ptx/progress/analysis.hpp"

namespace cukiln::ptx::progress {

/// Appends a Progress parameter to `kernel`, of `module`. Each block advances the Progress when its
/// last thread exits. If `cancellable`, blocks that start after cancellation exit at once,
/// uncounted.
void instrument(Module& module, Function& kernel, const Analysis& analysis, bool cancellable);

}  // namespace cukiln::ptx::progress
