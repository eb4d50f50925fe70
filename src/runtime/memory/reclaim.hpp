#pragma once

#include <functional>

#include "runtime/device/context.hpp"

namespace cukiln::runtime {

/// Gives the status of `allocate`. While that is out of memory, it gets back what has been dropped,
/// by any Device of the same hardware, and tries again. It needs the context to be current.
CUresult allocate_or_reclaim(Context& context, const std::function<CUresult()>& allocate);

}  // namespace cukiln::runtime
