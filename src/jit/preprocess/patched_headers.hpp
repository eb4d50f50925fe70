// Patches CUDA toolkit headers (int64_t) and Eigen 3.4 so that they compile under NVRTC.
#pragma once

#include <cukiln/options.hpp>

#include <string_view>
#include <vector>

#include "jit/preprocess/scanner.hpp"

namespace cukiln::jit {

/// Patched copies of toolkit headers, under each name that the toolkit includes them by. Most
/// originals declare `int64_t` as `long long` under NVRTC, but use libc's `long` under nvcc.
std::vector<Header> patched_headers();

/// Eigen 3.4 has three variables for the host that need a constructor, which NVRTC refuses even if
/// no kernel uses them. If `text` declares one, this makes it a local, or leaves it out.
void patch_eigen(std::string_view text, Edits& edits);

}  // namespace cukiln::jit
