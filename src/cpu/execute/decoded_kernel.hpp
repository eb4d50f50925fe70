#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu/execute/op.hpp"
#include "ptx/module.hpp"

namespace cukiln::cpu {

/// The instruction that an op came from.
struct Site {
  const ptx::Module* unit = nullptr;
  const ptx::Function* function = nullptr;
  const ptx::Instruction* instruction = nullptr;  ///< Null at a function's entry and end.
};

/// A part of the parameters' bytes, or of a block's shared memory.
struct Field {
  std::string name;
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// A kernel and all the functions that it may call, decoded.
struct DecodedKernel {
  /// Ops that fill the rows whose values do not change while a block runs. They stand in a line.
  struct Setup {
    std::vector<Op> launch;  ///< Constants, parameters and what follows from them alone.
    std::vector<Op> thread;  ///< `%tid` and what follows from it, the same in every block.
    std::vector<Op> block;   ///< What follows from `%ctaid` too.
  };

  Setup setup;
  /// Where lanes have parted, those at the lowest address run first, so code stands in the order
  /// that lets them meet again: callees before callers, and a loop before what follows it.
  std::vector<Op> ops;
  std::size_t entry = 0;
  std::vector<Slot> slots;
  std::vector<Site> sites;
  std::vector<std::shared_ptr<const void>> attachments;  ///< What the options of ops point to.

  std::uint32_t common_register_bytes = 0;  ///< The rows that all warps share, which come first.
  std::uint32_t warp_register_bytes = 0;

  std::vector<Field> parameters;
  std::size_t parameter_bytes = 0;
  /// By slot. Dynamic shared memory has its offset here, and its size in the launch.
  std::vector<Field> shared_variables;
  std::size_t shared_bytes = 0;  ///< Of the kernel's own variables.
  std::size_t stack_bytes = 0;   ///< That of the deepest chain of calls, recursion aside.
  bool has_unbounded_stack = false;
  bool calls_library = false;  ///< So it may print, or launch child grids.
};

}  // namespace cukiln::cpu
