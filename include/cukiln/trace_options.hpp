#pragma once

#include <cukiln/launch_bounds.hpp>
#include <cukiln/owning_string_view.hpp>

namespace cukiln {

/// How to make a kernel of a lambda.
struct TraceOptions {
  /// An identifier, for messages and profilers.
  OwningStringView name = detail::Literal{"lambda"};
  /// What it promises about its launches.
  LaunchBounds bounds{};
  /// Round `a * b + c` once, as nvcc does. Either way, all devices give the same bits.
  bool fuse_multiply_add = true;
  /// The C++ lines, for profilers and sanitizers. Always on for the CPU device.
  bool line_info = false;
};

}  // namespace cukiln
