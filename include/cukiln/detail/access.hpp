#pragma once

#include <utility>

namespace cukiln::detail {

/// Gives the library access to the private state and constructors of the public handles.
struct Access {
  template <class Handle>
  static const auto& state(const Handle& handle) {
    return handle.state_;
  }

  template <class Handle, class... Args>
  static Handle make(Args&&... arguments) {
    return Handle(std::forward<Args>(arguments)...);
  }
};

}  // namespace cukiln::detail
