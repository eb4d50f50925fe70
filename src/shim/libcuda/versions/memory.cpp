// Other versions of the functions for memory and textures.

#include "shim/libcuda/version.hpp"

namespace cukiln::shim {

CUDA_VERSION_OF(cuMemHostRegister, void* pointer, std::size_t size, unsigned flags) {
  cuMemHostRegister(pointer, size, flags);
}

CUDA_VERSION_OF(cuIpcOpenMemHandle, CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  cuIpcOpenMemHandle(address, handle, flags);
}

}  // namespace cukiln::shim
