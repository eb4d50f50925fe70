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

CUDART_GLOBAL_FORWARD(cudaDeviceGetAttribute, cuDeviceGetAttribute, int*, CUdevice_attribute, int)
CUDART_GLOBAL_FORWARD(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId, char*, int, int)
CUDART_GLOBAL_FORWARD(cudaDeviceGetByPCIBusId, cuDeviceGetByPCIBusId, int*, const char*)
CUDART_FORWARD(cudaDeviceGetLimit, cuCtxGetLimit, std::size_t*, CUlimit)
CUDART_FORWARD(cudaDeviceSetLimit, cuCtxSetLimit, CUlimit, std::size_t)
CUDART_FORWARD(cudaDeviceGetCacheConfig, cuCtxGetCacheConfig, CUfunc_cache*)
CUDART_FORWARD(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig, CUfunc_cache)
CUDART_FORWARD(cudaDeviceGetSharedMemConfig, cuCtxGetSharedMemConfig, CUsharedconfig*)
CUDART_FORWARD(cudaDeviceSetSharedMemConfig, cuCtxSetSharedMemConfig, CUsharedconfig)
CUDART_FORWARD(cudaCtxResetPersistingL2Cache, cuCtxResetPersistingL2Cache)
CUDART_GLOBAL_FORWARD(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer, int*, int, int)
CUDART_GLOBAL_FORWARD(cudaDeviceGetP2PAttribute, cuDeviceGetP2PAttribute, int*,
                      CUdevice_P2PAttribute, int, int)

CUDART_FUNCTION(cudaDeviceEnablePeerAccess, int peer, unsigned flags) {
  require(peer != current_device(), cudaErrorPeerAccessUnsupported);
  cuCtxEnablePeerAccess(primary_context(peer), flags);
}

CUDART_FUNCTION(cudaDeviceDisablePeerAccess, int peer) {
  cuCtxDisablePeerAccess(primary_context(peer));
}

// No profiler is attached.
CUDART_FUNCTION(cudaProfilerStart) {}
CUDART_FUNCTION(cudaProfilerStop) {}

}  // namespace cukiln::shim
