// Patches CUDA toolkit headers (int64_t) and Eigen 3.4 so that they compile under NVRTC.
#pragma once

#include <cukiln/options.hpp>

#include <string_view>
#include <vector>

#include "jit/preprocess/scanner.hpp"

namespace cukiln::jit {

/// Mended copies of the toolkit's headers, under each name by which the toolkit includes them. Most
/// declare `int64_t` as `long long` for NVRTC, and take the C library's `long` for nvcc.
std::vector<Header> patched_headers();

/// Eigen 3.4 has three variables for the host that need a constructor, which NVRTC refuses even if
/// no kernel uses them. If `text` declares one, this makes it a local, or leaves it out.
void patch_eigen(std::string_view text, Edits& edits);

}  // namespace cukiln::jit
