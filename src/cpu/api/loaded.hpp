// Code in a context, as modules, links and libraries load it.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "cpu/api/handles.hpp"
#include "cpu/module/module.hpp"

namespace cukiln::cpu {

/// The object behind a CUfunction.
struct LoadedKernel {
  std::shared_ptr<Context> context;
  std::shared_ptr<Module> module;
  CUmodule home = nullptr;
  Kernel* kernel = nullptr;

  // What `cuFuncSetAttribute` has set, beyond what limits a launch.
  std::atomic<int> carveout = -1;
  std::atomic<int> cluster_policy = 0;
  std::array<std::atomic<unsigned>, 3> cluster{};

  /// The cluster of a launch that gives none.
  std::optional<Dimensions> default_cluster() const;
};

/// The object behind a CUmodule.
struct LoadedModule {
  std::shared_ptr<Context> context;
  std::shared_ptr<Module> module;
  std::mutex mutex;
  std::map<const Kernel*, CUfunction> functions;  ///< The handles returned so far.
};

/// Throws BuildError if none of the code's kernels can run.
std::shared_ptr<LoadedModule> load(const std::shared_ptr<const Linked>& code,
                                   std::shared_ptr<Context> context, ManagedVariables& managed);
/// Likewise in the current context, with managed variables of its own.
std::shared_ptr<LoadedModule> load_here(const std::shared_ptr<const Linked>& code);

/// Invalidates a module's handle, if it is valid, and those of its kernels.
bool unload(CUmodule handle);

/// What cuLinkComplete has loaded for the current context, if `image` is its result and this is the
/// first call for it. Else null.
std::shared_ptr<LoadedModule> take_linked(const void* image);

/// In the order of the code.
std::vector<const char*> kernel_names(const Linked& code);

/// `handle` may also be a CUkernel, which is then loaded in the current context.
std::shared_ptr<LoadedKernel> kernel_of(CUfunction handle);

}  // namespace cukiln::cpu
