#pragma once

#include <vector>

#include "ptx/module.hpp"

namespace cukiln::cpu {

/// Appends the device runtime's grid barrier if a unit names it, as numba-cuda's do. It is PTX,
/// since a host function could not wait for other threads.
std::vector<ptx::Module> with_grid_sync(std::vector<ptx::Module> units);

}  // namespace cukiln::cpu
