#pragma once

#include <cstddef>
#include <optional>

#include "ptx/module.hpp"

namespace cukiln::ptx::progress {

/// The location in a kernel's parameters of a pointer to Progress state.
struct ParameterPlace {
  Index parameter = 0;
  std::size_t offset = 0;

  bool operator==(const ParameterPlace&) const = default;
};

/// Finds the Progress, if any, whose cancellation guarantees that blocks started later exit with no
/// side effects, so that they can be skipped. This holds for kernels instrumented as cancellable,
/// and for kernels that test `cancelled` and return before any store.
std::optional<ParameterPlace> find_early_exit(const Function& kernel);

}  // namespace cukiln::ptx::progress
