#pragma once

#include <cukiln/installation.hpp>

#include <functional>
#include <optional>
#include <string>

#include "support/hash.hpp"

namespace cukiln::jit {

/// The files of one CUDA toolkit. Finding it loads none of them.
struct Toolkit : ToolkitInfo {
  int number = 0;  ///< 13000 for 13.0, as the driver counts; 0 if there is no toolkit.
  std::string builtins;
  Hash identity;  ///< Changes when any part is replaced.

  explicit operator bool() const { return number != 0; }

  /// The path of a header of the toolkit, or nothing.
  std::optional<std::string> find_header(std::string_view name) const;

  /// Says that `what` is missing, where it was sought, and how to get it.
  std::string explain_missing(std::string_view what) const;
};

/// The toolkit under `root`, in the installer's, Debian's, conda's or the wheels' layout. Of
/// several versions there it takes the newest whose major number is at most `max_major`.
Toolkit toolkit_at(const std::string& root, int max_major);

/// Calls `visit` with each folder that may hold a toolkit, best first, until it returns true.
void for_each_toolkit_root(const std::function<bool(const std::string&)>& visit);

/// The first toolkit whose code a driver of `driver_version` can run (0: any), else the first.
Toolkit find_toolkit(int driver_version);

/// This process's toolkit, found at the first call.
const Toolkit& toolkit();

/// Why the toolkit's headers must not be used with its NVRTC; empty if they may.
std::string header_mismatch(const Toolkit& toolkit);

/// Likewise for its nvcc, which this runs.
std::string nvcc_mismatch(const Toolkit& toolkit);

}  // namespace cukiln::jit
