#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "cpu/module/module.hpp"
#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {

/// The object behind a CUfunction.
struct LoadedKernel {
  std::shared_ptr<Context> context;
  std::shared_ptr<Module> module;
  Kernel* kernel = nullptr;
};

/// The object behind a CUmodule.
struct LoadedModule {
  std::shared_ptr<Context> context;
  std::shared_ptr<Module> module;
  std::mutex mutex;
  std::map<const Kernel*, CUfunction> functions;  ///< The handles returned so far.
};

}  // namespace cukiln::cpu
