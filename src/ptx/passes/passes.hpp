#pragma once

// Enough optimisation to make generated PTX short and readable; ptxas does the rest. Each pass
// takes a verified function that `optimize` does not skip. The code is not in SSA form, so facts
// about registers hold only up to the next label.

#include "ptx/module.hpp"

namespace cukiln::ptx {

/// Constant and copy propagation, and constant folding. Floating-point arithmetic is left to the
/// device.
void fold_constants(const Module& module, Function& function);

/// Turns an instruction whose result is in a register already into a `mov`.
void eliminate_common_subexpressions(Function& function);

/// Removes unreachable code, unused labels and unused results.
void remove_dead_code(Function& function);

/// Runs the passes on each function, except those parsed with an instruction that the table lacks.
void optimize(Module& module);

}  // namespace cukiln::ptx
