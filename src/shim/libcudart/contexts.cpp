// Each thread's device, and the primary contexts that the runtime makes as they are needed.

#include <map>
#include <mutex>

#include "shim/libcudart/runtime.hpp"
#include "support/immortal.hpp"

namespace cukiln::shim {
namespace {

/// Used while the thread has no current context.
thread_local CUdevice chosen_device = 0;

/// The runtime holds one reference to the primary context of each device that it has used.
struct Primaries {
  std::mutex mutex;
  std::map<CUdevice, CUcontext> retained;
};

Primaries& primaries() {
  static const Immortal<Primaries> all;
  return *all;
}

/// The thread's device. A primary context that was reset stays current, and still tells it.
CUdevice device_of(CUcontext context) {
  const std::lock_guard lock(primaries().mutex);
  for (const auto& [device, primary] : primaries().retained) {
    if (primary == context) return device;
  }
  require(context == nullptr, cudaErrorContextIsDestroyed);
  return chosen_device;
}

}  // namespace

void initialize() { cuInit(0); }

CUcontext primary_context(CUdevice device) {
  initialize();
  const std::lock_guard lock(primaries().mutex);
  CUcontext context = nullptr;
  cuDevicePrimaryCtxRetain(&context, device);  // Also revives one that was reset.
  if (!primaries().retained.emplace(device, context).second) cuDevicePrimaryCtxRelease(device);
  return context;
}

CUcontext current_context() {
  CUdevice device = 0;
  if (raw::cuCtxGetDevice(&device) != CUDA_SUCCESS) {
    cuCtxSetCurrent(primary_context(current_device()));
  }
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

CUdevice current_device() {
  CUdevice device = 0;
  if (raw::cuCtxGetDevice(&device) == CUDA_SUCCESS) return device;
  initialize();
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return device_of(context);
}

CUDART_GLOBAL_FUNCTION(cudaGetDevice, int* device) { out(device) = current_device(); }

CUDART_GLOBAL_FUNCTION(cudaSetDevice, int device) {
  cuCtxSetCurrent(primary_context(device));
  chosen_device = device;
}

CUDART_GLOBAL_FUNCTION(cudaSetValidDevices, int* devices, int count) {
  require(count == 0 || (count > 0 && devices != nullptr));
  CUdevice first = 0;
  for (int i = count - 1; i >= 0; --i) cuDeviceGet(&first, devices[i]);
  chosen_device = first;
}

CUDART_GLOBAL_FUNCTION(cudaInitDevice, int device, unsigned device_flags, unsigned flags) {
  require(flags <= cudaInitDeviceFlagsAreValid);
  if (flags != 0) cuDevicePrimaryCtxSetFlags(device, device_flags);
  primary_context(device);
}

CUDART_GLOBAL_FUNCTION(cudaSetDeviceFlags, unsigned flags) {
  cuDevicePrimaryCtxSetFlags(current_device(), flags & ~cudaDeviceMapHost);
}

// Host memory can always be mapped, which CUDA reports except just after a reset.
CUDART_GLOBAL_FUNCTION(cudaGetDeviceFlags, unsigned* flags) {
  int is_active = 0;
  const CUresult status = raw::cuCtxGetFlags(&out(flags));
  if (status != CUDA_SUCCESS) cuDevicePrimaryCtxGetState(current_device(), flags, &is_active);
  if (status != CUDA_ERROR_CONTEXT_IS_DESTROYED) *flags |= cudaDeviceMapHost;
}

CUDART_GLOBAL_FUNCTION(cudaDeviceReset) { cuDevicePrimaryCtxReset(current_device()); }

CUDART_FORWARD(cudaDeviceSynchronize, cuCtxSynchronize)

}  // namespace cukiln::shim
