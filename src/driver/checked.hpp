// The checked layer: the driver's functions, which throw where the raw ones return a failure.
#pragma once

#include <cukiln/error.hpp>

#include "driver/table.hpp"
#include "support/format.hpp"

namespace cukiln::driver {

/// Has a method for each function in api.def. Queries return whether the work is done.
class Checked {
 public:
  explicit Checked(const Table& raw) : table(raw) {}
  virtual ~Checked() = default;

  /// The raw functions, for callers that expect certain errors or must not throw.
  const Table table;

#define CU_FUNCTION(need, name, suffix, action, ...)             \
  auto name(auto... arguments) const {                           \
    const CUresult status = table.name(arguments...);            \
    if constexpr (is_query(#name)) {                             \
      if (status != CUDA_ERROR_NOT_READY) check(status, action); \
      return status == CUDA_SUCCESS;                             \
    } else {                                                     \
      check(status, action);                                     \
    }                                                            \
  }
#include "driver/api.def"

  /// Throws if a raw call's `status` is an error. `action` completes "cannot …".
  void check(CUresult status, std::string_view action) const {
    if (status != CUDA_SUCCESS) [[unlikely]]
      fail(status, action);
  }

  [[noreturn]] void fail(CUresult status, std::string_view action) const {
    throw_if_lost(status, action);
    throw DeviceError(formatted("cannot {}: {}", action, describe(table, status)),
                      {.status = static_cast<int>(status)});
  }

 private:
  /// Lets a context throw the fault that has poisoned it.
  virtual void throw_if_lost(CUresult, std::string_view) const {}
};

}  // namespace cukiln::driver
