#pragma once

#include <cukiln/builder.hpp>

#include "trace/tape.hpp"

namespace cukiln::trace {

/// A module with the tape's kernel, for devices of at least this compute capability.
builder::Module lower(const Tape& tape, const TraceOptions& options, int capability = 80);

/// Throws BuildError, naming the line at fault if there is one, unless a GPU of this compute
/// capability can run `ptx`, which is the text of what `lower` gave for it.
void check_capability(const Tape& tape, const TraceOptions& options, std::string_view ptx,
                      int capability);

}  // namespace cukiln::trace
