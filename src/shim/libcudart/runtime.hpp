// What the runtime's functions are written with. They call the driver API alone.
//
//   CUDART_FUNCTION(cudaGetKernel, CUkernel* kernel, const void* entry) {
//     out(kernel) = kernel_of(entry);
//   }
//
// A body reports failure by throwing `Failure`, as the driver's functions do here. It may call an
// earlier body by its name. A device's ordinal is its CUdevice.
#pragma once

#include "shim/driver_calls.hpp"

namespace cukiln::shim {

// clang-format off
#include "driver/list/declare.def"
#include "shim/libcudart/types.def"
// clang-format on

/// Starts the driver.
void initialize();
inline void prepare_nothing() {}

/// The calling thread's context. If it has none, its device's primary context becomes current.
CUcontext current_context();
CUdevice current_device();
/// Throws cudaErrorInvalidDevice if there is no such device.
CUcontext primary_context(CUdevice device);

/// Makes a failure the thread's last error, and returns `status`.
unsigned record(unsigned status);

/// The kernel with this host stub, loaded in the current context. `entry` may also be a CUkernel.
CUfunction function_of(const void* entry);
/// The same for no context in particular.
CUkernel kernel_of(const void* entry);
/// The host stub of a kernel, or its handle if it has none.
const void* entry_of(CUfunction function);

CUlaunchConfig driver_config(const cudaLaunchConfig_t& config);
/// For a launch that the driver refused. Throws if this version has its own error for the shape.
void check_shape(const CUlaunchConfig& config);

struct Variable {
  CUdeviceptr address = 0;
  std::size_t size = 0;
};

/// The current context's instance of the variable whose host shadow is at `symbol`. Throws
/// cudaErrorInvalidSymbol if there is none.
Variable variable_of(const void* symbol);

// The bodies that other files call.
void cudaDeviceReset();
void cudaGetDriverEntryPointByVersion(const char* function, void** address, unsigned version,
                                      unsigned long long flags,
                                      CUdriverProcAddressQueryResult* result);

template <auto prepare, auto body>
unsigned runtime_call(auto... arguments) {
  const unsigned status = status_of<prepare>();
  return record(status == cudaSuccess ? status_of<body>(arguments...) : status);
}

}  // namespace cukiln::shim

#define CUDART_DEFINE(prepare, name, ...)                                      \
  void name(__VA_ARGS__);                                                      \
  CUKILN_EXPORT(name, #name, (runtime_call<prepare, shim::name>), __VA_ARGS__) \
  void name(__VA_ARGS__)

/// Begins the definition of an exported function, whose parameters follow. A context is current.
#define CUDART_FUNCTION(name, ...) CUDART_DEFINE(current_context, name, __VA_ARGS__)
/// Likewise for a function that needs no context, and makes none.
#define CUDART_GLOBAL_FUNCTION(name, ...) CUDART_DEFINE(initialize, name, __VA_ARGS__)
/// Likewise for one that also works where the driver cannot start.
#define CUDART_PLAIN_FUNCTION(name, ...) CUDART_DEFINE(prepare_nothing, name, __VA_ARGS__)

/// Defines the runtime's function `name` as the driver's `function`, whose parameters are laid out
/// alike. Their types follow.
#define CUDART_FORWARD(name, function, ...) \
  CUKILN_EXPORT(name, #name, (runtime_call<current_context, function>), __VA_ARGS__)
/// Likewise without a context.
#define CUDART_GLOBAL_FORWARD(name, function, ...) \
  CUKILN_EXPORT(name, #name, (runtime_call<initialize, function>), __VA_ARGS__)
