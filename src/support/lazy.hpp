#pragma once

#include <mutex>
#include <optional>

namespace cukiln {

/// A value that is made when any thread first needs it.
template <class T>
class Lazy {
 public:
  /// The first call passes `arguments` to the value's constructor.
  template <class... Args>
  const T& get(const Args&... arguments) const {
    std::call_once(once_, [&] { value_.emplace(arguments...); });
    return *value_;  // NOLINT(bugprone-unchecked-optional-access)
  }

 private:
  mutable std::once_flag once_;
  mutable std::optional<T> value_;
};

}  // namespace cukiln
