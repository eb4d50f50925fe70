// Other versions of the functions for streams, events and graphs.

#include "shim/libcuda/version.hpp"

namespace cukiln::shim {}  // namespace cukiln::shim
