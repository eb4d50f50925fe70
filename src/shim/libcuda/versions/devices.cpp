// Other versions of the functions for devices and contexts.

#include "shim/libcuda/version.hpp"

namespace cukiln::shim {

CUDA_VERSION_OF(cuCtxDestroy, CUcontext context) { cuCtxDestroy(context); }

}  // namespace cukiln::shim
