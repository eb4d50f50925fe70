// What the devices are, their limits and their peers. The runtime numbers these as the driver does.

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {

/// It is no part of the driver's list, since it is what finds that list's functions.
extern "C" CUresult cuGetProcAddress_v2(const char* function, void** address, int version,
                                        std::uint64_t flags,
                                        CUdriverProcAddressQueryResult* result);

CUDART_PLAIN_FUNCTION(cudaDriverGetVersion, int* version) { cuDriverGetVersion(version); }

CUDART_PLAIN_FUNCTION(cudaGetDriverEntryPointByVersion, const char* function, void** address,
                      unsigned version, unsigned long long flags,
                      CUdriverProcAddressQueryResult* result) {
  initialize();
  if (flags == 0 && cukiln_is_call_per_thread()) {
    flags = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  }
  check(cuGetProcAddress_v2(function, address, static_cast<int>(version), flags, result));
}

CUDART_PLAIN_FUNCTION(cudaGetDeviceCount, int* count) {
  out(count) = 0;
  initialize();
  cuDeviceGetCount(count);
}

// The devices are alike, so the first matches as well as any.
CUDART_GLOBAL_FUNCTION(cudaChooseDevice, int* device, const void* properties) {
  require(properties != nullptr);
  cuDeviceGet(device, 0);
}

CUDART_GLOBAL_FUNCTION(cudaDeviceGetAttribute, int* value, CUdevice_attribute which, int device) {
  cuDeviceGetAttribute(value, which, device);
}

CUDART_GLOBAL_FUNCTION(cudaDeviceGetPCIBusId, char* text, int capacity, int device) {
  cuDeviceGetPCIBusId(text, capacity, device);
}

CUDART_GLOBAL_FUNCTION(cudaDeviceGetByPCIBusId, int* device, const char* text) {
  cuDeviceGetByPCIBusId(device, text);
}

CUDART_FUNCTION(cudaDeviceGetLimit, std::size_t* value, CUlimit limit) {
  cuCtxGetLimit(value, limit);
}

CUDART_FUNCTION(cudaDeviceSetLimit, CUlimit limit, std::size_t value) {
  cuCtxSetLimit(limit, value);
}

CUDART_FUNCTION(cudaDeviceGetCacheConfig, CUfunc_cache* preference) {
  cuCtxGetCacheConfig(preference);
}

CUDART_FUNCTION(cudaDeviceSetCacheConfig, CUfunc_cache preference) {
  cuCtxSetCacheConfig(preference);
}

CUDART_FUNCTION(cudaDeviceGetSharedMemConfig, CUsharedconfig* banks) {
  cuCtxGetSharedMemConfig(banks);
}

CUDART_FUNCTION(cudaDeviceSetSharedMemConfig, CUsharedconfig banks) {
  cuCtxSetSharedMemConfig(banks);
}

CUDART_FUNCTION(cudaCtxResetPersistingL2Cache) { cuCtxResetPersistingL2Cache(); }

CUDART_GLOBAL_FUNCTION(cudaDeviceCanAccessPeer, int* can, int device, int peer) {
  cuDeviceCanAccessPeer(can, device, peer);
}

CUDART_GLOBAL_FUNCTION(cudaDeviceGetP2PAttribute, int* value, CUdevice_P2PAttribute which,
                       int device, int peer) {
  cuDeviceGetP2PAttribute(value, which, device, peer);
}

CUDART_FUNCTION(cudaDeviceEnablePeerAccess, int peer, unsigned flags) {
  require(peer != current_device(), cudaErrorInvalidDevice);
  cuCtxEnablePeerAccess(primary_context(peer), flags);
}

CUDART_FUNCTION(cudaDeviceDisablePeerAccess, int peer) {
  cuCtxDisablePeerAccess(primary_context(peer));
}

// No profiler is attached.
CUDART_FUNCTION(cudaProfilerStart) {}
CUDART_FUNCTION(cudaProfilerStop) {}

}  // namespace cukiln::shim
