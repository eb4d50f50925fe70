#pragma once

#include <string_view>

#include "ptx/module.hpp"

namespace cukiln::ptx {

/// Reads a module and resolves its names. An instruction that the table lacks is kept as text.
/// Throws BuildError, naming `file`, the line and the column.
Module parse(std::string_view text, std::string_view file);

}  // namespace cukiln::ptx
