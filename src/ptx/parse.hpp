#pragma once

#include <string_view>

#include "ptx/module.hpp"

namespace cukiln::ptx {

/// Reads a module and resolves its names. An instruction that the table lacks is kept as text.
/// Throws BuildError, naming `file`, the line and the column.
Module parse(std::string_view text, std::string_view file);

/// Likewise, but what is unknown or wrong within one function or variable does not fail the module.
/// It is kept as text for the printer, and the first such BuildError becomes its owner's `defect`.
Module parse_leniently(std::string_view text, std::string_view file);

}  // namespace cukiln::ptx
