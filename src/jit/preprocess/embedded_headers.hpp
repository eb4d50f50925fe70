#pragma once

#include <string_view>

namespace cukiln::jit {

/// The text of a file in `src/jit/preprocess/headers`; empty if there is none.
std::string_view embedded_header(std::string_view name);

}  // namespace cukiln::jit
