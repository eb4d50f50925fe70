// The driver's list as calls of libcuda.so.1's symbols, for the code that is written on them.
#pragma once

#include <new>
#include <string>

#include "driver/api.hpp"
#include "shim/export.hpp"

namespace cukiln::shim {

/// Thrown to make an exported function return `status`, which the two APIs number alike.
struct Failure {
  unsigned status;
  /// For a mistake that no correct program makes. It is reported with the call's name.
  std::string misuse{};
};

inline void require(bool condition, unsigned otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Failure{otherwise};
}

inline void check(unsigned status) { require(status == CUDA_SUCCESS, status); }

/// Dereferences a parameter, after checking it for null.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// Calls `body`, and converts what it throws to a status.
template <auto body>
unsigned status_of(auto... arguments) {
  try {
    body(arguments...);
    return CUDA_SUCCESS;
  } catch (const Failure& failure) {
    if (!failure.misuse.empty()) cukiln_misuse(failure.misuse.c_str());
    return failure.status;
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception&) {
    return CUDA_ERROR_UNKNOWN;
  }
}

/// These return their status.
namespace raw {
#define CU_FUNCTION(need, name, suffix, action, ...) CUresult name(__VA_ARGS__) asm(#name #suffix);
#include "driver/api.def"
}  // namespace raw

// These throw `Failure`, as a query does if its work is not ready.
#define CU_FUNCTION(need, name, suffix, action, ...) \
  inline void name(CUKILN_PARAMETERS(__VA_ARGS__)) { \
    check(raw::name(CUKILN_ARGUMENTS(__VA_ARGS__))); \
  }
#include "driver/api.def"

}  // namespace cukiln::shim
