#pragma once

#include "driver/table.hpp"

namespace cukiln::shim {

/// The CPU device's table. The first call sets the device up as `cukiln exec` asks.
const driver::Table& table();

}  // namespace cukiln::shim
