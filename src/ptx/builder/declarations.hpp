#pragma once

#include <cukiln/builder/function.hpp>
#include <cukiln/launch_bounds.hpp>

#include "ptx/builder/operand.hpp"
#include "ptx/module.hpp"

namespace cukiln::ptx {

/// Throws BuildError unless `name` is an identifier as in C. The builder's own names begin with
/// `%` or `$`, so none can clash with it.
void check_identifier(std::string_view name, Site site);

Variable make_variable(builder::Space space, const builder::Declaration& declaration, Site site);

void apply_bounds(Function& kernel, const LaunchBounds& bounds, Site site);

}  // namespace cukiln::ptx
