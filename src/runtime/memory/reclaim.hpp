#pragma once

#include <functional>

#include "runtime/device/context.hpp"

namespace cukiln::runtime {

/// Returns the status of `allocate`. On out-of-memory, it reclaims the buffers that were released
/// by any Device of the same hardware, and tries again. It needs the context to be current.
CUresult allocate_or_reclaim(Context& context, const std::function<CUresult()>& allocate);

}  // namespace cukiln::runtime
