// For the driver's symbols that only rearrange the arguments of a function in its list.
#pragma once

#include "shim/driver_calls.hpp"

/// Begins the definition of `symbol`, whose parameters follow. In its body a name of the list means
/// the list's version, even if that name is `symbol`.
#define CUDA_VERSION_OF(symbol, ...)                                    \
  void symbol##_body(__VA_ARGS__);                                      \
  CUKILN_EXPORT(symbol, #symbol, status_of<symbol##_body>, __VA_ARGS__) \
  void symbol##_body(__VA_ARGS__)
