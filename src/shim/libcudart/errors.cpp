// The last error of each thread, and the errors' names.

#include <utility>

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {
namespace {

thread_local unsigned last_error = cudaSuccess;

/// CUDA's own words for the errors that the driver does not have.
const char* runtime_text(cudaError error) {
  switch (error) {
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    case cudaErrorInvalidPitchValue: return "invalid pitch argument";
    case cudaErrorInvalidSymbol: return "invalid device symbol";
    case cudaErrorInvalidHostPointer: return "invalid host pointer";
    case cudaErrorInvalidDevicePointer: return "invalid device pointer";
    case cudaErrorInvalidChannelDescriptor: return "invalid channel descriptor";
    case cudaErrorInvalidMemcpyDirection: return "invalid copy direction for memcpy";
    case cudaErrorInvalidFilterSetting: return "linear filtering not supported for non-float type";
    case cudaErrorInvalidNormSetting: return "read as normalized float not supported for data type";
    case cudaErrorInsufficientDriver:
      return "CUDA driver version is insufficient for CUDA runtime version";
    case cudaErrorMissingConfiguration: return "__global__ function call is not configured";
    case cudaErrorLaunchMaxDepthExceeded:
      return "launch would exceed maximum depth of nested launches";
    case cudaErrorLaunchPendingCountExceeded:
      return "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount";
    case cudaErrorInvalidDeviceFunction: return "invalid device function";
    default: return nullptr;
  }
}

}  // namespace

unsigned record(unsigned status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
  return status;
}

extern "C" unsigned cudaPeekAtLastError() { return last_error; }

extern "C" unsigned cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

extern "C" const char* cudaGetErrorName(cudaError error) {
#define CU_ENUM(name)
#define CU_VALUE(name, value) \
  if (error == name) return #name;
#define CU_END
#include "shim/libcudart/types.def"
  return "unrecognized error code";
}

extern "C" const char* cudaGetErrorString(cudaError error) {
  const char* text = runtime_text(error);
  if (!text) raw::cuGetErrorString(static_cast<CUresult>(error), &text);
  return text ? text : cudaGetErrorName(error);
}

}  // namespace cukiln::shim
