// With an audit module, glibc fixes the size of static thread-local storage before it has seen the
// program's libraries. Those that need much, such as ThreadSanitizer's and jemalloc, would not
// load.
#pragma once

#include <link.h>

namespace cukiln::hooks {

/// Starts the process again with more room if `object` needs it, unless the program has begun.
void make_room_for_tls(const link_map& object);

/// The libraries that the program was linked with are loaded, and its code is about to run.
void note_program_loaded();

}  // namespace cukiln::hooks
