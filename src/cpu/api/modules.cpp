// Modules: code that is loaded in one context.

#include <cukiln/error.hpp>

#include "cpu/api/code.hpp"
#include "cpu/api/loaded.hpp"
#include "cpu/api/streams/capture.hpp"
#include "cpu/process.hpp"

namespace cukiln::cpu {
namespace {

std::shared_ptr<LoadedModule> module_to_search(CUmodule handle, const char* name) {
  require(name != nullptr);
  std::shared_ptr<LoadedModule> loaded = object_of<LoadedModule>(handle);
  require_success(loaded->context->status());
  return loaded;
}

/// The device tries PTX for any target, so a newer one matters only once `work` has failed.
auto blaming_newer_ptx(const Linked& code, const Profile& profile, auto work) {
  try {
    return work();
  } catch (const BuildError&) {
    for (const ptx::Module& unit : code.units()) {
      if (unit.architecture() > profile.capability) process().report_newer_ptx(unit.target);
    }
    throw;
  }
}

std::vector<const char*> kernels_in(CUmodule handle) {
  return kernel_names(object_of<LoadedModule>(handle)->module->linked());
}

}  // namespace

std::shared_ptr<LoadedModule> load(const std::shared_ptr<const Linked>& code,
                                   std::shared_ptr<Context> context, ManagedVariables& managed) {
  auto loaded = std::make_shared<LoadedModule>();
  loaded->module = blaming_newer_ptx(
      *code, context->profile, [&] { return std::make_shared<Module>(code, *context, managed); });
  loaded->context = std::move(context);
  return loaded;
}

std::shared_ptr<LoadedModule> load_here(const std::shared_ptr<const Linked>& code) {
  const std::shared_ptr<Context> context = healthy_context();
  ManagedVariables managed{context};
  return load(code, context, managed);
}

// Launches that are still queued keep the code and its variables alive.
bool unload(CUmodule handle) {
  const std::shared_ptr<void> object = handles::remove(handle, &handles::kind<LoadedModule>);
  if (!object) return false;
  auto& loaded = *static_cast<LoadedModule*>(object.get());
  const std::lock_guard lock(loaded.mutex);
  for (const auto& [kernel, function] : loaded.functions) take_object<LoadedKernel>(function);
  return true;
}

std::vector<const char*> kernel_names(const Linked& code) {
  std::vector<const char*> names;
  for (const ptx::Module& unit : code.units()) {
    for (const ptx::Function& function : unit.functions) {
      const bool is_chosen = code.resolve(unit, function).entity == &function;
      if (is_chosen && function.is_kernel && function.has_body) {
        names.push_back(function.name.c_str());
      }
    }
  }
  return names;
}

void cuModuleLoadDataEx(CUmodule* handle, const void* image, unsigned count, CUjit_option* keys,
                        void** values) {
  require(handle != nullptr && image != nullptr);
  Logs(count, keys, values).reporting([&] {
    std::shared_ptr<LoadedModule> loaded = take_linked(image);
    if (!loaded) loaded = load_here(link_sources(sources_at(image, healthy_context()->profile)));
    give_handle(handle, loaded, loaded->context.get());
  });
}

void cuModuleLoad(CUmodule* handle, const char* path) {
  Logs().reporting([&] {
    const auto loaded = load_here(link_sources(sources_of_file(path, healthy_context()->profile)));
    give_handle(handle, loaded, loaded->context.get());
  });
}

void cuModuleUnload(CUmodule handle) {
  check_unsafe_call();
  require(unload(handle), CUDA_ERROR_INVALID_HANDLE);
}

void cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) { out(mode) = CU_MODULE_LAZY_LOADING; }

void cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = module_to_search(handle, name);
  Kernel* kernel = nullptr;
  const Module& module = *loaded->module;
  Logs().reporting([&] {
    kernel = blaming_newer_ptx(module.linked(), module.profile,
                               [&] { return module.find_kernel(name); });
  });
  require(kernel != nullptr, CUDA_ERROR_NOT_FOUND);
  const std::lock_guard lock(loaded->mutex);
  CUfunction& known = loaded->functions[kernel];
  if (!known) {
    const auto object = std::make_shared<LoadedKernel>();
    object->context = loaded->context;
    object->module = loaded->module;
    object->home = handle;
    object->kernel = kernel;
    give_handle(&known, object, loaded->context.get());
  }
  out(function) = known;
}

void cuModuleGetFunctionCount(unsigned* count, CUmodule handle) {
  out(count) = kernels_in(handle).size();
}

void cuModuleEnumerateFunctions(CUfunction* functions, unsigned capacity, CUmodule handle) {
  const std::vector<const char*> names = kernels_in(handle);
  require(functions != nullptr);
  for (std::size_t i = 0; i < capacity && i < names.size(); ++i) {
    cuModuleGetFunction(&functions[i], handle, names[i]);
  }
}

void cuModuleGetGlobal(Address* address, std::size_t* size, CUmodule handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = module_to_search(handle, name);
  const Allocation* variable = loaded->module->find_variable(name);
  require(variable != nullptr, CUDA_ERROR_NOT_FOUND);
  if (address) *address = variable->begin;
  if (size) *size = variable->size;
}

const char* kernel_refusal(CUmodule handle, const char* name) {
  const std::shared_ptr<LoadedModule> loaded = find_object<LoadedModule>(handle);
  try {
    if (loaded && name != nullptr) loaded->module->find_kernel(name);
    return nullptr;
  } catch (const BuildError& error) {
    return loaded->module->keep(error.what());
  }
}

}  // namespace cukiln::cpu
