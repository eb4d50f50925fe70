#pragma once

#include <string>
#include <vector>

namespace cukiln {

/// The CUDA toolkit that builds use. A path is empty where that part is missing.
struct ToolkitInfo {
  std::string version{};                       ///< `13.0`; empty if no toolkit was found.
  std::string nvrtc{};                         ///< Compiles CUDA C++.
  std::string nvjitlink{};                     ///< Links without a GPU, and does LTO.
  std::string device_runtime{};                ///< libcudadevrt.a, for child launches.
  std::string nvcc{};                          ///< Compiles sources that hold host code.
  std::vector<std::string> include_folders{};  ///< The toolkit's headers.
  std::vector<std::string> searched{};         ///< Where a toolkit was sought, in order.
  std::vector<std::string> problems{};         ///< Each missing or skipped part, with its fix.
};

/// Finds the toolkit as a build would. `CUKILN_TOOLKIT` names its folder and ends the search.
ToolkitInfo toolkit_info();

/// The NVIDIA driver.
struct DriverInfo {
  std::string version{};   ///< The newest CUDA that it runs, as `13.0`; empty if none is usable.
  std::string library{};   ///< The path of libcuda.so.1; empty if it did not load.
  std::string problem{};   ///< Why it offers no GPU; empty if it does.
  bool is_broken = false;  ///< Whether it is installed but fails.
};

/// Loads the driver if there is one, and reports its version or its failure.
DriverInfo driver_info();

}  // namespace cukiln
