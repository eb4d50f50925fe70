#pragma once

#include <string_view>

#include "ptx/module.hpp"

namespace cukiln::ptx {

/// Reads a module and resolves its names. An instruction that the table lacks is kept as text.
/// Throws BuildError, naming `file`, the line and the column.
Module parse(std::string_view text, std::string_view file);

/// Like `parse`, but an error within one function or variable does not fail the module. The bad
/// part is kept as text for printing, and the first error is stored in that symbol's `defect`.
Module parse_leniently(std::string_view text, std::string_view file);

}  // namespace cukiln::ptx
