#pragma once

#include <memory>
#include <vector>

#include "cpu/module/module.hpp"
#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {

/// What a grid is to run.
struct Launch {
  std::shared_ptr<Context> context;
  std::shared_ptr<const Module> module;
  const Kernel* kernel = nullptr;
  Dimensions grid{};
  Dimensions block{};
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;
  bool is_cooperative = false;

  // These are set by `prepare_grid`.
  unsigned checks = 0;
  std::size_t stack_bytes = 0;  ///< Of each thread.

  const DecodedKernel& decoded() const { return kernel->decoded; }
  unsigned threads() const { return static_cast<unsigned>(volume(block)); }
  std::size_t register_bytes() const;
  /// Of one block, with the part that is reserved.
  std::size_t shared_bytes() const;

  /// Whether the device can run a grid of this shape, and if not, the driver's reason.
  CUresult validate() const;
};

}  // namespace cukiln::cpu
