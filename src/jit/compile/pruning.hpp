#pragma once

#include <string>

namespace cukiln::jit {

/// Removes unreferenced toolkit constants from `ptx`. NVRTC emits a variable for every constant in
/// the toolkit's headers: CUB has 860, which take a GPU milliseconds to load.
std::string without_unused_constants(const std::string& ptx, const std::string& name);

}  // namespace cukiln::jit
