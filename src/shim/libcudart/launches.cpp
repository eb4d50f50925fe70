// Launches, and the hooks that `<<<...>>>` compiles to.

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {
namespace {

/// A launch's arguments may launch too, so configurations nest. Trivially destructible, so that
/// static destructors can launch.
thread_local std::array<cudaLaunchConfig_t, 32> configurations;
thread_local std::size_t configuration_count = 0;

}  // namespace

CUlaunchConfig driver_config(const cudaLaunchConfig_t& config) {
  const auto& [grid, block, shared_bytes, stream, attributes, count] = config;
  require(shared_bytes <= UINT32_MAX);
  return {
      grid.x, grid.y,     grid.z, block.x, block.y, block.z, static_cast<unsigned>(shared_bytes),
      stream, attributes, count};
}

CUDART_FUNCTION(cudaLaunchKernelExC, const cudaLaunchConfig_t* config, const void* entry,
                void** arguments) {
  const CUlaunchConfig launch = driver_config(out(config));
  const CUresult status = raw::cuLaunchKernelEx(&launch, function_of(entry), arguments, nullptr);
  if (status == CUDA_ERROR_INVALID_VALUE) check_shape(launch);
  check(status);
}

CUDART_FUNCTION(cudaLaunchKernel, const void* entry, dim3 grid, dim3 block, void** arguments,
                std::size_t shared_bytes, CUstream stream) {
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream};
  cudaLaunchKernelExC(&config, entry, arguments);
}

CUDART_FUNCTION(cudaLaunchCooperativeKernel, const void* entry, dim3 grid, dim3 block,
                void** arguments, std::size_t shared_bytes, CUstream stream) {
  CUlaunchAttribute cooperative{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, &cooperative, 1};
  cudaLaunchKernelExC(&config, entry, arguments);
}

// The host stub serves as the handle, so that a failure to load is the launch's error.
CUDART_PLAIN_FUNCTION(__cudaGetKernel, const void** kernel, const void* entry) {
  out(kernel) = entry;
}

CUDART_FUNCTION(__cudaLaunchKernel, CUkernel kernel, dim3 grid, dim3 block, void** arguments,
                std::size_t shared_bytes, CUstream stream) {
  cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

CUDART_PLAIN_FUNCTION(__cudaPushCallConfiguration, dim3 grid, dim3 block, std::size_t shared_bytes,
                      CUstream stream) {
  require(configuration_count < configurations.size(), cudaErrorMemoryAllocation);
  configurations[configuration_count++] = {grid, block, shared_bytes, stream};
}

CUDART_PLAIN_FUNCTION(__cudaPopCallConfiguration, dim3* grid, dim3* block,
                      std::size_t* shared_bytes, CUstream* stream) {
  require(configuration_count > 0, cudaErrorMissingConfiguration);
  const cudaLaunchConfig_t& config = configurations[--configuration_count];
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared_bytes = config.dynamicSmemBytes;
  *stream = config.stream;
}

}  // namespace cukiln::shim
