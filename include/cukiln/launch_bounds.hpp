#pragma once

#include <cukiln/size.hpp>

namespace cukiln {

/// What a traced or built kernel promises about its launches, so that the assembler can fit its
/// registers to them. A launch that breaks the promise throws ArgumentError.
struct LaunchBounds {
  Dim3 block = 0;  ///< The only block size that it takes; if 0, any.
  /// The most threads in a block, as an alternative to `block`; if 0, any.
  Size max_threads_per_block{};
  /// How many blocks should fit on a multiprocessor at once. It needs one of the bounds above.
  Size min_blocks_per_multiprocessor{};
};

}  // namespace cukiln
