#pragma once

#include <string_view>
#include <vector>

#include "jit/preprocess/source_tree.hpp"

namespace cukiln::jit {

/// The files of `tree` as NVRTC needs them, with every line kept:
/// - A lambda loses its `__device__`, which NVRTC refuses and does not need: all is device code.
/// - An attribute after a type's closing brace, which NVRTC ignores, moves to after its keyword.
/// - An include of a stand-in or of the toolkit's goes through a header that names the right file
///   and hides `platform_macros`, which are `#define` lines, from it.
std::vector<Header> nvrtc_sources(const SourceTree& tree,
                                  const std::vector<std::string_view>& platform_macros);

}  // namespace cukiln::jit
