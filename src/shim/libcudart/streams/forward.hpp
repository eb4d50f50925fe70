#pragma once

#include "shim/libcudart/runtime.hpp"

/// Defines the runtime's function `name` as the driver's `function`, whose parameters are laid out
/// alike. Their types follow.
#define CUDART_FORWARD(name, function, ...) \
  CUKILN_EXPORT(name, #name, (runtime_call<current_context, function>), __VA_ARGS__)
