#pragma once

#include <string>
#include <vector>

#include "image/elf.hpp"

namespace cukiln::image {

/// The PTX of each unit that a cubin with line information keeps as text. The assembler blanks its
/// `.loc` directives, so they are restored wherever the cubin's line tables tell them.
std::vector<std::string> debug_ptx_of(const Elf& cubin);

}  // namespace cukiln::image
