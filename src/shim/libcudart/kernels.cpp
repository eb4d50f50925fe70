// The attributes and occupancy of kernels, and libraries that are loaded at run time.

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {

CUDART_FUNCTION(cudaFuncGetAttributes, cudaFuncAttributes* attributes, const void* entry) {
  cudaFuncAttributes& all = out(attributes);
  const auto read = [function = function_of(entry)](CUfunction_attribute attribute) {
    int value = 0;
    cuFuncGetAttribute(&value, attribute, function);
    return value;
  };
  all = {
      .sharedSizeBytes = static_cast<std::size_t>(read(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
      .constSizeBytes = static_cast<std::size_t>(read(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)),
      .localSizeBytes = static_cast<std::size_t>(read(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)),
      .maxThreadsPerBlock = read(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .numRegs = read(CU_FUNC_ATTRIBUTE_NUM_REGS),
      .ptxVersion = read(CU_FUNC_ATTRIBUTE_PTX_VERSION),
      .binaryVersion = read(CU_FUNC_ATTRIBUTE_BINARY_VERSION),
      .cacheModeCA = read(CU_FUNC_ATTRIBUTE_CACHE_MODE_CA),
      .maxDynamicSharedSizeBytes = read(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
      .preferredShmemCarveout = read(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT),
      .clusterDimMustBeSet = read(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET),
      .requiredClusterWidth = read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
      .requiredClusterHeight = read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
      .requiredClusterDepth = read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH),
      .clusterSchedulingPolicyPreference =
          read(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE),
      .nonPortableClusterSizeAllowed = read(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)};
}

CUDART_FUNCTION(cudaFuncSetAttribute, const void* entry, CUfunction_attribute which, int value) {
  cuFuncSetAttribute(function_of(entry), which, value);
}

CUDART_FUNCTION(cudaFuncSetCacheConfig, const void* entry, CUfunc_cache preference) {
  cuFuncSetCacheConfig(function_of(entry), preference);
}

CUDART_FUNCTION(cudaFuncSetSharedMemConfig, const void* entry, CUsharedconfig banks) {
  cuFuncSetSharedMemConfig(function_of(entry), banks);
}

CUDART_FUNCTION(cudaFuncGetName, const char** name, const void* entry) {
  cuFuncGetName(name, function_of(entry));
}

CUDART_FUNCTION(cudaFuncGetParamInfo, const void* entry, std::size_t index, std::size_t* offset,
                std::size_t* size) {
  cuFuncGetParamInfo(function_of(entry), index, offset, size);
}

CUDART_FUNCTION(cudaGetFuncBySymbol, CUfunction* function, const void* entry) {
  out(function) = function_of(entry);
}

CUDART_FUNCTION(cudaGetKernel, CUkernel* kernel, const void* entry) {
  out(kernel) = kernel_of(entry);
}

CUDART_GLOBAL_FUNCTION(cudaKernelSetAttributeForDevice, CUkernel kernel, CUfunction_attribute which,
                       int value, int device) {
  cuKernelSetAttribute(which, value, kernel, device);
}

CUDART_FUNCTION(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks,
                const void* entry, int threads, std::size_t shared_bytes, unsigned flags) {
  cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function_of(entry), threads,
                                                       shared_bytes, flags);
}

CUDART_FUNCTION(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* entry,
                int threads, std::size_t shared_bytes) {
  cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function_of(entry), threads, shared_bytes);
}

CUDART_FUNCTION(cudaOccupancyAvailableDynamicSMemPerBlock, std::size_t* bytes, const void* entry,
                int blocks, int threads) {
  cuOccupancyAvailableDynamicSMemPerBlock(bytes, function_of(entry), blocks, threads);
}

CUDART_FUNCTION(cudaOccupancyMaxActiveClusters, int* clusters, const void* entry,
                const cudaLaunchConfig_t* config) {
  const CUlaunchConfig launch = driver_config(out(config));
  cuOccupancyMaxActiveClusters(clusters, function_of(entry), &launch);
}

CUDART_FUNCTION(cudaOccupancyMaxPotentialClusterSize, int* size, const void* entry,
                const cudaLaunchConfig_t* config) {
  const CUlaunchConfig launch = driver_config(out(config));
  cuOccupancyMaxPotentialClusterSize(size, function_of(entry), &launch);
}

CUDART_GLOBAL_FORWARD(cudaLibraryLoadData, cuLibraryLoadData, CUlibrary*, const void*,
                      CUjit_option*, void**, unsigned, CUlibraryOption*, void**, unsigned)
CUDART_GLOBAL_FORWARD(cudaLibraryLoadFromFile, cuLibraryLoadFromFile, CUlibrary*, const char*,
                      CUjit_option*, void**, unsigned, CUlibraryOption*, void**, unsigned)
CUDART_GLOBAL_FORWARD(cudaLibraryUnload, cuLibraryUnload, CUlibrary)
CUDART_GLOBAL_FORWARD(cudaLibraryGetKernel, cuLibraryGetKernel, CUkernel*, CUlibrary, const char*)
CUDART_GLOBAL_FORWARD(cudaLibraryGetKernelCount, cuLibraryGetKernelCount, unsigned*, CUlibrary)
CUDART_GLOBAL_FORWARD(cudaLibraryEnumerateKernels, cuLibraryEnumerateKernels, CUkernel*, unsigned,
                      CUlibrary)

CUDART_FUNCTION(cudaLibraryGetGlobal, void** address, std::size_t* size, CUlibrary library,
                const char* name) {
  cuLibraryGetGlobal(reinterpret_cast<CUdeviceptr*>(address), size, library, name);
}

CUDART_FUNCTION(cudaLibraryGetManaged, void** address, std::size_t* size, CUlibrary library,
                const char* name) {
  cuLibraryGetManaged(reinterpret_cast<CUdeviceptr*>(address), size, library, name);
}

}  // namespace cukiln::shim
