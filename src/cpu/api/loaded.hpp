#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "cpu/module/module.hpp"
#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {

/// What a function's handle stands for.
struct LoadedKernel {
  std::shared_ptr<Context> context;
  std::shared_ptr<Module> module;
  Kernel* kernel = nullptr;
};

/// What a module's handle stands for.
struct LoadedModule {
  std::shared_ptr<Context> context;
  std::shared_ptr<Module> module;
  std::mutex mutex;
  std::map<const Kernel*, CUfunction> functions;  ///< The handles that it has given out.
};

}  // namespace cukiln::cpu
