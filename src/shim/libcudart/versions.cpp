// What CUDA 12 and 13 do differently for devices and launches.

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {

// The newest minor versions whose functions are exported.
CUDART_PLAIN_FUNCTION(cudaRuntimeGetVersion, int* version) {
  out(version) = CUDART_MAJOR == 12 ? 12090 : 13000;
}

CUDART_PLAIN_FUNCTION(cudaGetDriverEntryPoint, const char* function, void** address,
                      unsigned long long flags, CUdriverProcAddressQueryResult* result) {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  cudaGetDriverEntryPointByVersion(function, address, version, flags, result);
}

CUDART_GLOBAL_FUNCTION(cudaGetDeviceProperties, cudaDeviceProp* properties, int device) {
  cudaDeviceProp& all = out(properties);
  cuDeviceGet(&device, device);
  all = {};
  cuDeviceGetName(all.name.data(), all.name.size(), device);
  cuDeviceGetUuid(&all.uuid, device);
  cuDeviceTotalMem(&all.totalGlobalMem, device);
  const auto read = [&](CUdevice_attribute attribute) {
    int value = 0;
    cuDeviceGetAttribute(&value, attribute, device);
    return value;
  };
#define CUDART_READ(attribute) read(CU_DEVICE_ATTRIBUTE_##attribute)
#define CUDART_READ_2(x, y) CUDART_READ(x), CUDART_READ(y)
#define CUDART_READ_3(x, y, z) CUDART_READ_2(x, y), CUDART_READ(z)
#define CUDART_PROPERTY(type, name, attribute) all.name = CUDART_READ(attribute);
#define CUDART_PROPERTIES(name, count, ...) all.name = {CUDART_READ_##count(__VA_ARGS__)};
#include "shim/libcudart/properties.def"
}

// The devices are alike, so the first matches as well as any.
CUDART_GLOBAL_FUNCTION(cudaChooseDevice, int* device, const cudaDeviceProp* properties) {
  require(properties != nullptr);
  cuDeviceGet(device, 0);
}

#if CUDART_MAJOR == 12
void check_shape(const CUlaunchConfig& config) {
  const auto fits = [](std::uint64_t size, CUdevice_attribute limit) {
    int most = 0;
    cuDeviceGetAttribute(&most, limit, current_device());
    return size > 0 && size <= static_cast<unsigned>(most);
  };
  require(fits(config.gridDimX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X) &&
              fits(config.gridDimY, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y) &&
              fits(config.gridDimZ, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z) &&
              fits(config.blockDimZ, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z) &&
              fits(std::uint64_t{config.blockDimX} * config.blockDimY * config.blockDimZ,
                   CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          cudaErrorInvalidConfiguration);
}

CUDART_GLOBAL_FUNCTION(cudaGetDeviceProperties_v2, cudaDeviceProp* properties, int device) {
  cudaGetDeviceProperties(properties, device);
}

CUDART_GLOBAL_FUNCTION(cudaThreadExit) { cudaDeviceReset(); }

CUDART_FORWARD(cudaThreadSynchronize, cuCtxSynchronize)
CUDART_FORWARD(cudaThreadGetLimit, cuCtxGetLimit, std::size_t*, CUlimit)
CUDART_FORWARD(cudaThreadSetLimit, cuCtxSetLimit, CUlimit, std::size_t)
CUDART_FORWARD(cudaThreadGetCacheConfig, cuCtxGetCacheConfig, CUfunc_cache*)
CUDART_FORWARD(cudaThreadSetCacheConfig, cuCtxSetCacheConfig, CUfunc_cache)
#else
void check_shape(const CUlaunchConfig&) {}
#endif

}  // namespace cukiln::shim
