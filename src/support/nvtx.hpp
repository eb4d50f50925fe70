// The subset of NVTX's injection ABI that cukiln uses. A test checks it against NVTX's headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cukiln::nvtx {

using Slot = void (*)();

// The ids of the export tables, of a module, and of its functions.
inline constexpr unsigned callbacks_id = 1, version_info_id = 3, version = 3;
inline constexpr unsigned module_core = 1, module_count = 7;
inline constexpr unsigned range_push_a = 9, range_pop = 11, slot_count = 32;

struct Callbacks {
  std::size_t struct_size;
  int (*get_module_function_table)(unsigned module, Slot*** table, unsigned* size);
};

struct VersionInfo {
  std::size_t struct_size;
  std::uint32_t version, reserved0;
  void (*set_injection_version)(std::uint32_t);
};

}  // namespace cukiln::nvtx
