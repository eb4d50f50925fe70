#pragma once

#include "shim/command/child.hpp"
#include "shim/session/settings.hpp"

namespace cukiln::session {

/// The variables that put a program, its children and its builds on the CPU device. Throws
/// DeviceError if the libraries are not installed.
Variables environment_for(const Settings& wanted);

}  // namespace cukiln::session
