#pragma once

#include <string>
#include <vector>

#include "jit/preprocess/source_tree.hpp"
#include "jit/settings.hpp"

namespace cukiln::jit {

/// A source's slow-to-compile toolkit includes, moved ahead of all user code so that many sources
/// can share one precompiled header. That header never contains user headers.
struct Hoisting {
  std::string includes;             ///< Empty if nothing is heavy, or moving it is not safe.
  std::vector<Macro> macros_first;  ///< The build's macros that those headers may test.
  std::vector<Macro> macros_after;
};

Hoisting plan_hoisting(const SourceTree& tree, const std::vector<Macro>& macros);

/// Whether NVRTC's built-in header, which we cannot read, may test this macro. Other macros must be
/// defined after that header, or they could replace its identifiers, such as `T`.
bool is_for_built_in_header(const Macro& macro);

}  // namespace cukiln::jit
