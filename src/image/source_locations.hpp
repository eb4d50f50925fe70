#pragma once

// Maps the PTX line numbers in a tool's errors to source lines, unless the user supplied the PTX.

#include <cukiln/error.hpp>

#include <span>

#include "image/unit.hpp"
#include "ptx/locations.hpp"

namespace cukiln::image {

/// The location to report for `line` of the unit's PTX, of which `module` is the parsed form: the
/// source line if the PTX is generated and has line information, else the PTX line.
ptx::SourceLine source_line_of(const Unit& unit, const ptx::Module& module, int line);

/// Applies `source_line_of` to each line of `error` that starts with `name:line`, where `name`
/// names one of `units` or its PTX.
BuildError with_source_locations(const BuildError& error, std::span<const SharedUnit> units);

}  // namespace cukiln::image
