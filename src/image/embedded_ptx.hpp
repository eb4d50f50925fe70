// The PTX within binaries, for a device that runs nothing else.
#pragma once

#include <string>
#include <vector>

#include "image/containers.hpp"

namespace cukiln::image {

/// The PTX of the piece that suits `target` best among those that have some: a cubin that was built
/// with line information keeps a copy, though without the source lines. One text for each unit that
/// was linked into that piece, and none if there is only machine code.
std::vector<std::string> best_ptx(const Contained& contained, const Target& target);

/// Whether this is the PTX of libcudadevrt.a, which defines the launch of a child kernel.
bool is_device_runtime(std::string_view ptx);

}  // namespace cukiln::image
