#pragma once

// The ops that move threads through the code, and those of the call stack.

#include "cpu/execute/op.hpp"

namespace cukiln::cpu {

Handler jump_handler(bool is_backward);
/// Its source is the condition.
Handler branch_handler(bool is_negated, bool is_backward);

/// Its result is the place to return to.
const Op* call_routine(const Op& op, Block& block);
const Op* return_to_caller(const Op& op, Block& block);
const Op* exit_threads(const Op& op, Block& block);

/// Around a call that may lead back to its caller: the one keeps its sources, and the other gives
/// them back as its results.
const Op* save_registers(const Op& op, Block& block);
const Op* restore_registers(const Op& op, Block& block);

/// Its options are the alignment, its source the size and its result the local address.
const Op* allocate_stack(const Op& op, Block& block);
/// These give and take the local address of the stack's end.
const Op* save_stack(const Op& op, Block& block);
const Op* restore_stack(const Op& op, Block& block);

/// The options of `trap_threads`.
struct Trap {
  const char* what = nullptr;
  CUresult status = CUDA_ERROR_LAUNCH_FAILED;
};

const Op* trap_threads(const Op& op, Block& block);

}  // namespace cukiln::cpu
