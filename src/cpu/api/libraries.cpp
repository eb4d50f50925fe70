// Libraries: code that is parsed once, and loaded in each context that uses it.

#include "cpu/api/code.hpp"
#include "cpu/api/loaded.hpp"

namespace cukiln::cpu {
namespace {

class Library {
 public:
  explicit Library(std::shared_ptr<const Linked> code) : code_(std::move(code)) {
    for (const char* name : kernel_names(*code_)) kernels.emplace(name, nullptr);
  }

  CUmodule module_in(const std::shared_ptr<Context>& context) {
    CUmodule& module = modules_[context->handle];
    if (find_object<LoadedModule>(module)) return module;
    if (!managed_.owner) managed_.owner = own_context(context->device);
    Logs().reporting([&] { give_handle(&module, load(code_, context, managed_), context.get()); });
    for (const Setting& setting : settings_) apply(setting, module);
    return module;
  }

  /// The module in the current context if that is on `device`, and else in one of the library's.
  CUmodule module_on(CUdevice device) {
    require_device(device);
    CUcontext handle = nullptr;
    cuCtxGetCurrent(&handle);
    const std::shared_ptr<Context> current = find_object<Context>(handle);
    return module_in(current && current->device == device ? current : own_context(device));
  }

  /// An attribute of a kernel in all of a device's contexts, present and future.
  struct Setting {
    CUdevice device;
    const char* kernel;
    CUfunction_attribute attribute;
    int value;
  };

  void set(const Setting& setting) {
    module_on(setting.device);
    for (const auto& [context, module] : modules_) apply(setting, module);
    std::erase_if(settings_, [&](const Setting& old) {
      return old.device == setting.device && old.kernel == setting.kernel &&
             old.attribute == setting.attribute;
    });
    settings_.push_back(setting);
  }

  /// Null if there is none. It is placed with the first module.
  const Allocation* find_managed(std::string_view name) {
    if (!managed_.owner) module_on(0);
    for (const auto& [variable, memory] : managed_.placed) {
      if (variable->name == name) return memory.get();
    }
    return nullptr;
  }

  void unload_all() {
    for (const auto& [context, module] : modules_) unload(module);
    for (const auto& [device, context] : own_contexts_) {
      // Ending the context would free its managed variables under the kernels that are queued.
      take_object<Context>(context->handle);
    }
  }

  std::mutex mutex;                         ///< For all of the library.
  std::map<std::string, CUkernel> kernels;  ///< Null until the handle is asked for.

 private:
  static void apply(const Setting& setting, CUmodule module) {
    const std::shared_ptr<LoadedModule> loaded = find_object<LoadedModule>(module);
    if (!loaded || loaded->context->device != setting.device) return;
    CUfunction function = nullptr;
    cuModuleGetFunction(&function, module, setting.kernel);
    cuFuncSetAttribute(function, setting.attribute, setting.value);
  }

  /// It runs nothing. It holds what outlives the program's contexts, or is needed without one.
  const std::shared_ptr<Context>& own_context(CUdevice device) {
    std::shared_ptr<Context>& context = own_contexts_[device];
    if (!context) context = create_context(device);
    return context;
  }

  std::shared_ptr<const Linked> code_;
  std::map<CUdevice, std::shared_ptr<Context>> own_contexts_;
  ManagedVariables managed_;
  std::map<CUcontext, CUmodule> modules_;  // A module's handle ends with its context.
  std::vector<Setting> settings_;
};

/// The object behind a CUkernel.
struct LibraryKernel {
  CUlibrary library;
  const char* name;
};

/// A library, locked for as long as this lives.
class OpenLibrary {
 public:
  explicit OpenLibrary(CUlibrary handle) : library_(object_of<Library>(handle)) {}
  Library* operator->() const { return library_.get(); }

 private:
  std::shared_ptr<Library> library_;
  std::lock_guard<std::mutex> lock_{library_->mutex};
};

void add_library(CUlibrary* handle, const Logs& logs, auto find_sources) {
  require(handle != nullptr);
  logs.reporting([&] {
    give_handle(handle, std::make_shared<Library>(link_sources(find_sources())), nullptr);
  });
}

CUfunction function_on(CUkernel handle, CUdevice device) {
  const auto [library, name] = *object_of<LibraryKernel>(handle);
  CUfunction function = nullptr;
  cuModuleGetFunction(&function, OpenLibrary(library)->module_on(device), name);
  return function;
}

}  // namespace

// The library options only say what the driver may assume.
void cuLibraryLoadData(CUlibrary* handle, const void* image, CUjit_option* keys, void** values,
                       unsigned count, CUlibraryOption*, void**, unsigned) {
  add_library(handle, Logs(count, keys, values), [&] { return sources_at(image, profile_of(0)); });
}

void cuLibraryLoadFromFile(CUlibrary* handle, const char* path, CUjit_option* keys, void** values,
                           unsigned count, CUlibraryOption*, void**, unsigned) {
  add_library(handle, Logs(count, keys, values),
              [&] { return sources_of_file(path, profile_of(0)); });
}

void cuLibraryUnload(CUlibrary handle) {
  const std::shared_ptr<Library> library = take_object<Library>(handle);
  const std::lock_guard lock(library->mutex);
  library->unload_all();
  handles::remove_all_of(handle);
}

void cuLibraryGetModule(CUmodule* module, CUlibrary handle) {
  out(module) = OpenLibrary(handle)->module_in(healthy_context());
}

void cuLibraryGetGlobal(Address* address, std::size_t* size, CUlibrary handle, const char* name) {
  cuModuleGetGlobal(address, size, OpenLibrary(handle)->module_in(healthy_context()), name);
}

void cuLibraryGetManaged(Address* address, std::size_t* size, CUlibrary handle, const char* name) {
  require(name != nullptr);
  const OpenLibrary library(handle);
  const Allocation* variable = library->find_managed(name);
  require(variable != nullptr, CUDA_ERROR_NOT_FOUND);
  if (address) *address = variable->begin;
  if (size) *size = variable->size;
}

void cuLibraryGetKernel(CUkernel* kernel, CUlibrary handle, const char* name) {
  require(kernel != nullptr && name != nullptr);
  const OpenLibrary library(handle);
  const auto found = library->kernels.find(name);
  require(found != library->kernels.end(), CUDA_ERROR_NOT_FOUND);
  if (!found->second) {
    const LibraryKernel object{handle, found->first.c_str()};
    give_handle(&found->second, std::make_shared<LibraryKernel>(object), handle);
  }
  *kernel = found->second;
}

void cuLibraryGetKernelCount(unsigned* count, CUlibrary handle) {
  out(count) = OpenLibrary(handle)->kernels.size();
}

void cuLibraryEnumerateKernels(CUkernel* kernels, unsigned capacity, CUlibrary handle) {
  require(kernels != nullptr);
  const std::shared_ptr<Library> library = object_of<Library>(handle);
  for (const auto& entry : library->kernels) {
    if (capacity-- == 0) break;
    cuLibraryGetKernel(kernels++, handle, entry.first.c_str());
  }
}

void cuKernelGetLibrary(CUlibrary* library, CUkernel handle) {
  out(library) = object_of<LibraryKernel>(handle)->library;
}

void cuKernelGetName(const char** name, CUkernel handle) {
  out(name) = object_of<LibraryKernel>(handle)->name;
}

void cuKernelGetFunction(CUfunction* function, CUkernel handle) {
  out(function) = function_on(handle, healthy_context()->device);
}

void cuKernelGetParamInfo(CUkernel handle, std::size_t index, std::size_t* offset,
                          std::size_t* size) {
  cuFuncGetParamInfo(function_on(handle, 0), index, offset, size);
}

void cuKernelGetAttribute(int* value, CUfunction_attribute which, CUkernel handle,
                          CUdevice device) {
  cuFuncGetAttribute(value, which, function_on(handle, device));
}

void cuKernelSetAttribute(CUfunction_attribute which, int value, CUkernel handle, CUdevice device) {
  const auto [library, name] = *object_of<LibraryKernel>(handle);
  const OpenLibrary open(library);
  open->set({device, name, which, value});
}

void cuKernelSetCacheConfig(CUkernel handle, CUfunc_cache preference, CUdevice device) {
  cuFuncSetCacheConfig(function_on(handle, device), preference);
}

std::shared_ptr<LoadedKernel> kernel_of(CUfunction handle) {
  if (std::shared_ptr<LoadedKernel> loaded = find_object<LoadedKernel>(handle)) return loaded;
  require(find_object<LibraryKernel>(handle) != nullptr, CUDA_ERROR_INVALID_HANDLE);
  cuKernelGetFunction(&handle, reinterpret_cast<CUkernel>(handle));
  return object_of<LoadedKernel>(handle);
}

}  // namespace cukiln::cpu
