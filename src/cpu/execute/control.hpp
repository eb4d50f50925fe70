#pragma once

// The ops for control flow and for the call stack.

#include "cpu/execute/op.hpp"

namespace cukiln::cpu {

Handler jump_handler(bool is_backward);
/// The op's source is the branch condition.
Handler branch_handler(bool is_negated, bool is_backward);

/// The op's result is the return address.
const Op* call_routine(const Op& op, Block& block);
const Op* return_to_caller(const Op& op, Block& block);
const Op* exit_threads(const Op& op, Block& block);

/// Spill and reload around a recursive call: `save_registers` pushes its sources, and
/// `restore_registers` pops them into its results.
const Op* save_registers(const Op& op, Block& block);
const Op* restore_registers(const Op& op, Block& block);

/// Options: the alignment. Source: the size. Result: the local address.
const Op* allocate_stack(const Op& op, Block& block);
/// Read and set the stack pointer, which is a local address.
const Op* save_stack(const Op& op, Block& block);
const Op* restore_stack(const Op& op, Block& block);

/// The options of `trap_threads`.
struct Trap {
  const char* what = nullptr;
  CUresult status = CUDA_ERROR_LAUNCH_FAILED;
};

const Op* trap_threads(const Op& op, Block& block);

}  // namespace cukiln::cpu
