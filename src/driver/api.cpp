#include "driver/api.hpp"

namespace cukiln::driver {

const char* status_name(CUresult status) {
#define CU_SINCE(version) 1
#define CU_ENUM(name)
#define CU_VALUE(name, value) \
  if (status == name) return #name;
#define CU_END
#include "driver/api.def"
  return nullptr;
}

bool is_fault(CUresult status) {
  return status == CUDA_ERROR_ILLEGAL_ADDRESS || status == CUDA_ERROR_LAUNCH_TIMEOUT ||
         status == CUDA_ERROR_ASSERT || status == CUDA_ERROR_TENSOR_MEMORY_LEAK ||
         (status >= CUDA_ERROR_HARDWARE_STACK_ERROR && status <= CUDA_ERROR_LAUNCH_FAILED);
}

bool is_sticky(CUresult status) {
  return is_fault(status) || status == CUDA_ERROR_ECC_UNCORRECTABLE ||
         status == CUDA_ERROR_CONTAINED || status == CUDA_ERROR_MPS_CLIENT_TERMINATED ||
         status == CUDA_ERROR_EXTERNAL_DEVICE;
}

}  // namespace cukiln::driver
