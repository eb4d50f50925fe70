#pragma once

#include <cstdint>

namespace cukiln::hooks {

/// Wraps an `nvrtcCompileProgram` so that it makes line information. Faults then have their source
/// line, and a cubin holds its PTX.
std::uintptr_t compiler_with_line_info(std::uintptr_t compile);

}  // namespace cukiln::hooks
