#pragma once

#include "runtime/launch/function.hpp"

namespace cukiln::runtime {

bool check_any_shape(Function& function, const LaunchConfig& config);

/// Throws ArgumentError, with the arithmetic, unless the device can run `function` in this shape.
/// Returns false if the grid is empty.
inline bool check_shape(Function& function, const LaunchConfig& config) {
  const Dim3 &grid = config.grid, &block = config.block;
  const bool is_plain = block.x - 1 < function.plain_block && grid.x - 1 < INT32_MAX &&
                        ((grid.y - 1) | (grid.z - 1) | (block.y - 1) | (block.z - 1)) == 0 &&
                        config.shared_bytes == 0 && !config.cluster && !config.cooperative;
  return is_plain || check_any_shape(function, config);
}

/// Chooses the block size for a launch that gives only a total number of threads.
Dim3 covering_block(Function& function, const Dim3& threads, std::size_t shared_bytes);

}  // namespace cukiln::runtime
