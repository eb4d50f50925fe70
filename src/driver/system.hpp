#pragma once

#include <cukiln/installation.hpp>

#include <string>

#include "driver/table.hpp"
#include "support/process.hpp"

namespace cukiln::driver {

/// The outcome of loading and starting an NVIDIA driver.
struct System {
  DriverInfo info;
  Table table;  ///< Complete, unless `info.problem` says otherwise.
  CUresult status = CUDA_SUCCESS;
  int gpu_count = 0;
  ForkWitness witness;

  /// The table. Throws DeviceError if there is no GPU to use it on.
  const Table& usable_table() const;
};

/// Loads and starts the driver in the library `name`.
System load_system(const std::string& name);

/// libcuda.so.1, loaded and started at the first call.
const System& system();

/// The newest CUDA version that the installed driver supports (13000 for 13.0), or 0. It does not
/// call cuInit, so the process may still fork.
int installed_version();

/// `13.0` for 13000.
std::string version_name(int version);

[[noreturn]] void throw_forked();

}  // namespace cukiln::driver
