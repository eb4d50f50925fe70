// The last error of each thread, and the errors' names.

#include <utility>

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {
namespace {

thread_local unsigned last_error = cudaSuccess;

constexpr const char* unrecognized = "unrecognized error code";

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
  return unrecognized;
}

extern "C" const char* cudaGetErrorString(cudaError error) {
  const char* text = nullptr;
  raw::cuGetErrorString(static_cast<CUresult>(error), &text);
  return text ? text : unrecognized;
}

}  // namespace cukiln::shim
