// What CUDA 12 and 13 do differently for devices.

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
CUDART_GLOBAL_FUNCTION(cudaGetDeviceProperties_v2, cudaDeviceProp* properties, int device) {
  cudaGetDeviceProperties(properties, device);
}

CUDART_GLOBAL_FUNCTION(cudaThreadExit) { cudaDeviceReset(); }

CUDART_FORWARD(cudaThreadSynchronize, cuCtxSynchronize)
CUDART_FORWARD(cudaThreadGetLimit, cuCtxGetLimit, std::size_t*, CUlimit)
CUDART_FORWARD(cudaThreadSetLimit, cuCtxSetLimit, CUlimit, std::size_t)
CUDART_FORWARD(cudaThreadGetCacheConfig, cuCtxGetCacheConfig, CUfunc_cache*)
CUDART_FORWARD(cudaThreadSetCacheConfig, cuCtxSetCacheConfig, CUfunc_cache)
#endif

}  // namespace cukiln::shim
