#pragma once

#include <cstdint>

namespace cukiln::hooks {

inline constexpr const char* line_info_flag = "-lineinfo";
/// The command puts that flag first in this variable.
inline constexpr const char* nvcc_flags_variable = "NVCC_PREPEND_FLAGS";

/// Wraps an `nvrtcCompileProgram` or an `nvJitLinkCreate`, whose parameters are alike, so that it
/// gets `-lineinfo`. Faults then have their source line, and a cubin holds its PTX.
std::uintptr_t with_line_info(std::uintptr_t compile);

}  // namespace cukiln::hooks
