#pragma once

#include <cstddef>
#include <optional>

#include "ptx/module.hpp"

namespace cukiln::ptx::progress {

/// Where in a kernel's parameters the address of a Progress's state lies.
struct ParameterPlace {
  Index parameter = 0;
  std::size_t offset = 0;

  bool operator==(const ParameterPlace&) const = default;
};

/// The Progress, if there is one, whose cancel is certain to make each block that starts afterwards
/// end without a trace. Such blocks need not be started. It holds for a kernel that was
/// instrumented as cancellable, and for one that asks `cancelled` before it stores anything, and
/// then returns.
std::optional<ParameterPlace> find_early_exit(const Function& kernel);

}  // namespace cukiln::ptx::progress
