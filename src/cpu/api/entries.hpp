#pragma once

// Declares the CPU device's driver API entry points. They report failure by throwing `Refusal`, and
// only the `cu*Query` functions return a status.

#include <new>
#include <string>
#include <type_traits>

#include "cpu/hardware.hpp"
#include "driver/table.hpp"

namespace cukiln::cpu {

/// Thrown to make an entry point return an error status.
struct Refusal {
  CUresult status;
  /// For a mistake that no correct program makes, as in "the destination is 4 bytes too short".
  std::string misuse{};
};

inline void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Refusal{otherwise};
}

inline void require_success(CUresult status) { require(status == CUDA_SUCCESS, status); }

inline const Profile& require_device(CUdevice device) {
  require(device >= 0 && device < device_count(), CUDA_ERROR_INVALID_DEVICE);
  return profile_of(device);
}

/// Dereferences an output parameter, after checking it for null.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

// Optional functions are weak symbols, null if undefined. A weak reference extracts nothing from a
// static library, so each is in one unity file with a required function.
#define CUKILN_required
#define CUKILN_optional [[gnu::weak]]
#define CU_FUNCTION(need, name, suffix, action, ...) \
  CUKILN_##need std::conditional_t<driver::is_query(#name), CUresult, void> name(__VA_ARGS__);
#include "driver/api.def"

// The implementation of driver::Extension.
void set_checks(unsigned checks);
const char* fault_report(const char** file, int* line);
const char* kernel_refusal(CUmodule handle, const char* name);
void allow_races(Address buffer);
void start_counting();
void take_counts(std::vector<LineCounts>* lines);
void map_host(Address* address, void* host, std::size_t size);
void unmap_host(Address address);

}  // namespace cukiln::cpu
