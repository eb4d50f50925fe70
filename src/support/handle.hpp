#pragma once

#include <cukiln/detail/access.hpp>
#include <cukiln/error.hpp>
#include <cukiln/type.hpp>

#include <string>

namespace cukiln {

/// A public handle's state. Throws ArgumentError if the handle is empty, or was moved from.
template <class Handle>
auto& state_of(const Handle& handle) {
  const auto& state = detail::Access::state(handle);
  if (!state) [[unlikely]] {
    throw ArgumentError(std::string(detail::host_type_name<Handle>()) +
                        " is empty, or was moved from");
  }
  return *state;
}

}  // namespace cukiln
