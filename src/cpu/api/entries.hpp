#pragma once

// The driver's functions, as this folder defines them. Each throws a Refusal where a driver returns
// a failure, and only a query returns a status.

#include <new>
#include <type_traits>

#include "cpu/hardware.hpp"
#include "driver/table.hpp"

namespace cukiln::cpu {

/// Ends an entry with a status other than success.
struct Refusal {
  CUresult status;
};

inline void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Refusal{otherwise};
}

inline void require_success(CUresult status) { require(status == CUDA_SUCCESS, status); }

/// What a parameter for a result points to.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

// An optional function that has no body is null, so this folder compiles as one file with
// table.cpp.
#define CUKILN_required
#define CUKILN_optional [[gnu::weak]]
#define CU_FUNCTION(need, name, suffix, action, ...) \
  CUKILN_##need std::conditional_t<driver::is_query(#name), CUresult, void> name(__VA_ARGS__);
#include "driver/api.def"

// The bodies of driver::Extension.
void set_checks(unsigned checks);
const char* fault_report(const char** file, int* line);
const char* kernel_refusal(CUmodule handle, const char* name);

}  // namespace cukiln::cpu
