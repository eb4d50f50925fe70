// Each thread's device, and the primary contexts that the runtime makes as they are needed.

#include <map>
#include <mutex>

#include "shim/libcudart/runtime.hpp"
#include "support/immortal.hpp"

namespace cukiln::shim {
namespace {

/// Used while the thread has no current context.
thread_local CUdevice chosen_device = 0;

struct Primaries {
  std::mutex mutex;
  std::map<CUdevice, CUcontext> retained;
};

Primaries& primaries() {
  static const Immortal<Primaries> all;
  return *all;
}

}  // namespace

void initialize() { cuInit(0); }

CUcontext primary_context(CUdevice device) {
  initialize();
  const std::lock_guard lock(primaries().mutex);
  CUcontext& context = primaries().retained[device];
  if (!context) cuDevicePrimaryCtxRetain(&context, device);
  return context;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  if (raw::cuCtxGetCurrent(&context) != CUDA_SUCCESS || !context) {
    context = primary_context(chosen_device);
    cuCtxPushCurrent(context);
  }
  return context;
}

CUdevice current_device() {
  CUdevice device = chosen_device;
  raw::cuCtxGetDevice(&device);
  return device;
}

CUDART_FUNCTION(cudaDeviceSynchronize) { cuCtxSynchronize(); }

}  // namespace cukiln::shim
