#include "driver/types.hpp"

namespace cukiln::driver {

const char* status_name(Status status) {
#define CUKILN_STATUS_CASE(name, cuda_name, value) \
  case Status::name: return #cuda_name;
  switch (status) {
    CUKILN_DRIVER_STATUSES(CUKILN_STATUS_CASE)
    CUKILN_DRIVER_NEWER_STATUSES(CUKILN_STATUS_CASE)
  }
#undef CUKILN_STATUS_CASE
  return nullptr;
}

bool is_fault(Status status) {
  return status == Status::illegal_address || status == Status::launch_timeout ||
         status == Status::assertion || status == Status::tensor_memory_leak ||
         (status >= Status::hardware_stack_error && status <= Status::launch_failed);
}

bool is_sticky(Status status) {
  return is_fault(status) || status == Status::ecc_uncorrectable || status == Status::contained ||
         status == Status::mps_client_terminated || status == Status::external_device;
}

}  // namespace cukiln::driver
