#pragma once

namespace cukiln::jit {

/// Makes `exit` wait for the background builds before it destroys the statics that exist now. It is
/// to be called after loading a library that builds use.
void wait_for_builds_before_unloading();

}  // namespace cukiln::jit
