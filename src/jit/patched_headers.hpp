#pragma once

#include <cukiln/options.hpp>

#include <vector>

namespace cukiln::jit {

/// Under NVRTC a few of the toolkit's headers declare `int64_t` as `long long`, where under nvcc
/// they include the C library's. These are copies that include the stand-in, under each name by
/// which the toolkit includes them.
std::vector<Header> patched_headers();

}  // namespace cukiln::jit
