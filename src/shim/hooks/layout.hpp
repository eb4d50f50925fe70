// Where `cukiln exec` keeps its files, as CMakeLists.txt puts them.
#pragma once

namespace cukiln::hooks {

/// Below the prefix. No loader searches it by default.
inline constexpr const char* folder = "/lib/cukiln/exec";

// These are in that folder.
inline constexpr const char* loader_module = "loader.so";
inline constexpr const char* linkers_folder = "linkers";
inline constexpr const char* python_folder = "python";

}  // namespace cukiln::hooks
