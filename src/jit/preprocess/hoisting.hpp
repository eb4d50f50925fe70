#pragma once

#include <string>
#include <vector>

#include "jit/preprocess/source_tree.hpp"
#include "jit/settings.hpp"

namespace cukiln::jit {

/// The heavy toolkit headers of a source, moved in front of all the user's text so that many
/// sources can share one precompiled header, in which no user header ever is.
struct Hoisting {
  std::string includes;             ///< Empty if nothing is heavy, or moving it is not safe.
  std::vector<Macro> macros_first;  ///< The build's macros that those headers may test.
  std::vector<Macro> macros_after;
};

Hoisting plan_hoisting(const SourceTree& tree, const std::vector<Macro>& macros);

/// Whether NVRTC's built-in header, which we cannot read, may test this macro. Others must come
/// after that header, whose own names, such as `T`, they would replace.
bool is_for_built_in_header(const Macro& macro);

}  // namespace cukiln::jit
