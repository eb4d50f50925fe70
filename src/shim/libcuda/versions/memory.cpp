// Other versions of the functions for memory and textures.

#include "shim/libcuda/version.hpp"

namespace cukiln::shim {}  // namespace cukiln::shim
