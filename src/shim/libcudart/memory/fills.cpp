// Fills, which repeat the low byte of their value.

#include "shim/libcudart/memory/conversions.hpp"

namespace cukiln::shim {
namespace {

/// Calls `fill(address, rows)` for each slice, or once if the rows of all are evenly spaced.
void for_each_slice(const cudaPitchedPtr& memory, const cudaExtent& extent, auto fill) {
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return;
  require(extent.depth == 1 ||
          (extent.height <= memory.ysize && memory.ysize <= SIZE_MAX / extent.depth));
  if (extent.height == memory.ysize)
    return fill(address_of(memory.ptr), extent.height * extent.depth);
  for (std::size_t z = 0; z < extent.depth; ++z)
    fill(address_of(memory.ptr) + z * memory.ysize * memory.pitch, extent.height);
}

}  // namespace

CUDART_FUNCTION(cudaMemset, void* to, int value, std::size_t size) {
  cuMemsetD8(address_of(to), value, size);
}

CUDART_FUNCTION(cudaMemsetAsync, void* to, int value, std::size_t size, CUstream stream) {
  cuMemsetD8Async(address_of(to), value, size, stream);
}

CUDART_FUNCTION(cudaMemset2D, void* to, std::size_t pitch, int value, std::size_t width,
                std::size_t height) {
  cuMemsetD2D8(address_of(to), pitch, value, width, height);
}

CUDART_FUNCTION(cudaMemset2DAsync, void* to, std::size_t pitch, int value, std::size_t width,
                std::size_t height, CUstream stream) {
  cuMemsetD2D8Async(address_of(to), pitch, value, width, height, stream);
}

CUDART_FUNCTION(cudaMemset3D, cudaPitchedPtr to, int value, cudaExtent extent) {
  for_each_slice(to, extent, [&](CUdeviceptr first, std::size_t rows) {
    cuMemsetD2D8(first, to.pitch, value, extent.width, rows);
  });
}

CUDART_FUNCTION(cudaMemset3DAsync, cudaPitchedPtr to, int value, cudaExtent extent,
                CUstream stream) {
  for_each_slice(to, extent, [&](CUdeviceptr first, std::size_t rows) {
    cuMemsetD2D8Async(first, to.pitch, value, extent.width, rows, stream);
  });
}

}  // namespace cukiln::shim
