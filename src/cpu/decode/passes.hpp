#pragma once

// From decoded steps to a program that runs, in the order of these declarations.

#include "cpu/decode/code.hpp"

namespace cukiln::cpu {

/// Sets `routine.order`: each block stands after all that lead to it, but for the way back in a
/// loop, and no block stands within a loop that it is not part of.
void order_blocks(Routine& routine);

/// Drops the computations whose results nothing reads.
void remove_unused_steps(Routine& routine, const std::vector<ValueInfo>& values);

/// Gives each of the routine's values a row, which others use while it is dead. PTX has a register
/// for each value, and the rows of a block of threads should fit the core's first cache.
void allocate_rows(Routine& routine, std::vector<ValueInfo>& values);

/// Runs the passes above, and lays out the register file, the stack and the ops.
DecodedKernel assemble(Code code);

}  // namespace cukiln::cpu
