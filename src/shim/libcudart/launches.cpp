// Launches, and the hooks that `<<<...>>>` compiles to.

#include <vector>

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {
namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  CUstream stream;
};

thread_local std::vector<Configuration> configurations;

}  // namespace

CUDART_FUNCTION(cudaLaunchKernel, const void* entry, dim3 grid, dim3 block, void** arguments,
                std::size_t shared_bytes, CUstream stream) {
  cuLaunchKernel(function_of(entry), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                 shared_bytes, stream, arguments, nullptr);
}

CUDART_FUNCTION(__cudaLaunchKernel, CUkernel kernel, dim3 grid, dim3 block, void** arguments,
                std::size_t shared_bytes, CUstream stream) {
  cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                                CUstream stream) {
  configurations.push_back({grid, block, shared_bytes, stream});
  return cudaSuccess;
}

extern "C" unsigned __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                               CUstream* stream) {
  if (configurations.empty()) return record(cudaErrorMissingConfiguration);
  const Configuration& last = configurations.back();
  *grid = last.grid;
  *block = last.block;
  *shared_bytes = last.shared_bytes;
  *stream = last.stream;
  configurations.pop_back();
  return cudaSuccess;
}

}  // namespace cukiln::shim
