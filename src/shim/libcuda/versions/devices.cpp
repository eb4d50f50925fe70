// Other versions of the functions for devices and contexts, and the lookup of all versions.

#include "shim/libcuda/symbols.hpp"
#include "shim/libcuda/version.hpp"

namespace cukiln::shim {
namespace {

/// Makes a context current for a while. Null stands for the one that is.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context) : is_pushed_(context != nullptr) {
    if (is_pushed_) cuCtxPushCurrent(context);
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    if (is_pushed_) raw::cuCtxPopCurrent(nullptr);
  }

 private:
  bool is_pushed_;
};

/// A CUexecAffinityParam, which only MPS heeds.
struct ExecAffinity {};

/// The start of a CUctxCreateParams.
struct ContextParameters {
  const ExecAffinity* affinities;
  int affinity_count;
};

}  // namespace

CUDA_VERSION_OF(cuGetProcAddress_v2, const char* function, void** address, int version,
                std::uint64_t flags, CUdriverProcAddressQueryResult* result) {
  require(function != nullptr && flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
  int newest = 0;
  cuDriverGetVersion(&newest);
  require(version / 1000 <= newest / 1000);
  const FoundSymbol found =
      find_symbol(function, version, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
  out(address) = reinterpret_cast<void*>(found.address);
  if (result) *result = found.result;
}

CUDA_VERSION_OF(cuGetProcAddress, const char* function, void** address, int version,
                std::uint64_t flags) {
  cuGetProcAddress_v2_body(function, address, version, flags, nullptr);
  require(*address != nullptr, CUDA_ERROR_NOT_FOUND);
}

CUDA_VERSION_OF(cuDeviceGetUuid, CUuuid* uuid, CUdevice device) { cuDeviceGetUuid(uuid, device); }

CUDA_VERSION_OF(cuDeviceComputeCapability, int* major, int* minor, CUdevice device) {
  cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

CUDA_VERSION_OF(cuDeviceGetExecAffinitySupport, int* is_supported, unsigned, CUdevice device) {
  cuDeviceGet(&device, device);
  out(is_supported) = 0;
}

CUDA_VERSION_OF(cuDevicePrimaryCtxRelease, CUdevice device) { cuDevicePrimaryCtxRelease(device); }

CUDA_VERSION_OF(cuDevicePrimaryCtxReset, CUdevice device) { cuDevicePrimaryCtxReset(device); }

CUDA_VERSION_OF(cuDevicePrimaryCtxSetFlags, CUdevice device, unsigned flags) {
  cuDevicePrimaryCtxSetFlags(device, flags);
}

CUDA_VERSION_OF(cuCtxCreate, CUcontext* context, unsigned flags, CUdevice device) {
  cuCtxCreate(context, flags, device);
}

CUDA_VERSION_OF(cuCtxCreate_v3, CUcontext* context, const ExecAffinity*, int affinity_count,
                unsigned flags, CUdevice device) {
  require(affinity_count == 0, CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY);
  cuCtxCreate(context, flags, device);
}

CUDA_VERSION_OF(cuCtxCreate_v4, CUcontext* context, const ContextParameters* parameters,
                unsigned flags, CUdevice device) {
  cuCtxCreate_v3_body(context, nullptr, parameters ? parameters->affinity_count : 0, flags, device);
}

CUDA_VERSION_OF(cuCtxDestroy, CUcontext context) { cuCtxDestroy(context); }

// Nothing can attach, so the creator is the last user.
CUDA_VERSION_OF(cuCtxDetach, CUcontext context) { cuCtxDestroy(context); }

CUDA_VERSION_OF(cuCtxPushCurrent, CUcontext context) { cuCtxPushCurrent(context); }

CUDA_VERSION_OF(cuCtxPopCurrent, CUcontext* context) { cuCtxPopCurrent(context); }

CUDA_VERSION_OF(cuCtxGetDevice_v2, CUdevice* device, CUcontext context) {
  const ContextScope scope(context);
  cuCtxGetDevice(device);
}

CUDA_VERSION_OF(cuCtxSynchronize_v2, CUcontext context) {
  const ContextScope scope(context);
  cuCtxSynchronize();
}

// No profiler is attached, so these only need a context.
CUDA_VERSION_OF(cuProfilerStart) {
  CUdevice device = 0;
  cuCtxGetDevice(&device);
}

CUDA_VERSION_OF(cuProfilerStop) { cuProfilerStart_body(); }

}  // namespace cukiln::shim
