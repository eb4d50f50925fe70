#pragma once

#include <string>

namespace cukiln::jit {

/// NVRTC makes a variable of every constant in the toolkit's headers: CUB has 860, which take a
/// GPU milliseconds to load. This gives its PTX without those that nothing refers to.
std::string without_unused_constants(const std::string& ptx, const std::string& name);

}  // namespace cukiln::jit
