#pragma once

#include "driver/table.hpp"

namespace cukiln::shim {

/// The functions for this process's state. Until cuInit has set the CPU device up as `cukiln exec`
/// asks, and in a child that is forked afterwards, most answer CUDA_ERROR_NOT_INITIALIZED.
const driver::Table& table();

}  // namespace cukiln::shim
