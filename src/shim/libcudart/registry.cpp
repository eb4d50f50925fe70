// The hooks by which nvcc's host code registers its kernels and variables. They run before main,
// so they only take notes: a binary is read when one of its symbols is first used.

#include <list>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "shim/libcudart/runtime.hpp"
#include "support/immortal.hpp"

namespace cukiln::shim {
namespace {

/// The device code of one translation unit, or of one device link.
struct Binary {
  struct Managed {
    void** pointer;  ///< Through which the host code reaches the variable.
    const char* name;
  };

  const void* code;
  std::vector<Managed> managed{};
  std::vector<const void*> symbols{};  ///< Its keys in the registry.
  CUlibrary loaded = nullptr;
  CUresult refusal = CUDA_SUCCESS;

  CUlibrary library() {
    if (!loaded && refusal == CUDA_SUCCESS) {
      initialize();
      refusal = raw::cuLibraryLoadData(&loaded, code, nullptr, nullptr, 0, nullptr, nullptr, 0);
    }
    check(refusal);
    return loaded;
  }
};

struct DeviceSymbol {
  Binary* binary;
  const char* name;
  CUkernel kernel = nullptr;
};

/// By their addresses on the host.
using DeviceSymbols = std::unordered_map<const void*, DeviceSymbol>;

/// The host's linker merges the stubs of a template's instance, so the first binary with it serves.
void add_symbol(DeviceSymbols& symbols, void* handle, const void* address, const char* name) {
  auto* binary = static_cast<Binary*>(handle);
  if (symbols.insert({address, {binary, name}}).second) binary->symbols.push_back(address);
}

struct Registry {
  std::mutex mutex;
  std::list<Binary> binaries;
  DeviceSymbols kernels;
  DeviceSymbols variables;
  std::unordered_map<CUfunction, const void*> entries;
};

Registry& registry() {
  static const Immortal<Registry> all;
  return *all;
}

void bind_managed(Binary* binary) {
  const std::lock_guard lock(registry().mutex);
  for (const auto& [pointer, name] : binary->managed) {
    CUdeviceptr address = 0;
    cuLibraryGetManaged(&address, nullptr, binary->library(), name);
    *pointer = reinterpret_cast<void*>(address);
    add_symbol(registry().variables, binary, *pointer, name);
  }
}

}  // namespace

CUkernel kernel_of(const void* entry) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().kernels.find(entry);
  if (found == registry().kernels.end()) {
    require(entry != nullptr, cudaErrorInvalidDeviceFunction);
    return static_cast<CUkernel>(const_cast<void*>(entry));
  }
  auto& [binary, name, kernel] = found->second;
  if (!kernel) cuLibraryGetKernel(&kernel, binary->library(), name);
  return kernel;
}

CUfunction function_of(const void* entry) {
  CUkernel kernel = kernel_of(entry);
  auto* function = reinterpret_cast<CUfunction>(kernel);
  const CUresult status = raw::cuKernelGetFunction(&function, kernel);
  if (status != CUDA_ERROR_INVALID_HANDLE) check(status);  // Else it may be a CUfunction already.
  const std::lock_guard lock(registry().mutex);
  registry().entries.try_emplace(function, entry);
  return function;
}

const void* entry_of(CUfunction function) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().entries.find(function);
  return found == registry().entries.end() ? function : found->second;
}

Variable variable_of(const void* symbol) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().variables.find(symbol);
  if (found == registry().variables.end()) {
    throw Failure{cudaErrorInvalidSymbol,
                  "the symbol is not a __device__ or __constant__ variable; pass the variable "
                  "itself, not its name or a copy of its address"};
  }
  Variable variable;
  cuLibraryGetGlobal(&variable.address, &variable.size, found->second.binary->library(),
                     found->second.name);
  return variable;
}

// A handle is opaque to nvcc's code, as are the hooks' later arguments to us.
extern "C" {

void* __cudaRegisterFatBinary(const void* code) {
  const std::lock_guard lock(registry().mutex);
  return &registry().binaries.emplace_back(Binary{code});
}

void __cudaRegisterFatBinaryEnd(void*) {}

void __cudaRegisterFunction(void* handle, const void* entry, char*, const char* name) {
  const std::lock_guard lock(registry().mutex);
  add_symbol(registry().kernels, handle, entry, name);
}

void __cudaRegisterVar(void* handle, const void* shadow, char*, const char* name) {
  const std::lock_guard lock(registry().mutex);
  add_symbol(registry().variables, handle, shadow, name);
}

void __cudaRegisterManagedVar(void* handle, void** pointer, char*, const char* name) {
  const std::lock_guard lock(registry().mutex);
  static_cast<Binary*>(handle)->managed.push_back({pointer, name});
}

/// Called before the host code first uses a managed variable.
bool __cudaInitModule(void* handle) {
  return record(status_of<bind_managed>(static_cast<Binary*>(handle))) == cudaSuccess;
}

/// Called at exit, or as the shared library that holds the binary is closed.
void __cudaUnregisterFatBinary(void* handle) {
  const std::lock_guard lock(registry().mutex);
  const auto* binary = static_cast<const Binary*>(handle);
  for (const void* address : binary->symbols) {
    registry().kernels.erase(address);
    registry().variables.erase(address);
  }
  if (binary->loaded) raw::cuLibraryUnload(binary->loaded);
  registry().binaries.remove_if([&](const Binary& each) { return &each == binary; });
}

}  // extern "C"

}  // namespace cukiln::shim
