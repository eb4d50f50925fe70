#pragma once

// A tool that reads PTX blames a line of it. The user knows that line only if they gave the PTX.

#include <cukiln/error.hpp>

#include <span>

#include "image/unit.hpp"
#include "ptx/locations.hpp"

namespace cukiln::image {

/// What to tell the user for a line of the unit's PTX, which `module` was parsed from: the line of
/// the source where generated PTX has line information, and else the PTX's own.
ptx::SourceLine source_line_of(const Unit& unit, const ptx::Module& module, int line);

/// `error` with such a place for each `name:line` that begins a line of it, where `name` is that of
/// one of `units` or of its PTX.
BuildError with_source_locations(const BuildError& error, std::span<const SharedUnit> units);

}  // namespace cukiln::image
