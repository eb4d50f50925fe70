// The hooks by which nvcc's host code registers its kernels and variables.

#include <map>
#include <mutex>

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {
namespace {

struct Binary {
  const void* code;
  CUmodule module = nullptr;
};

struct Symbol {
  Binary* binary;
  const char* name;
};

std::mutex mutex;
std::map<const void*, Symbol> symbols;
std::map<CUfunction, const void*> entries;

CUmodule module_of(Binary& binary) {
  if (!binary.module) cuModuleLoadDataEx(&binary.module, binary.code, 0, nullptr, nullptr);
  return binary.module;
}

}  // namespace

CUfunction function_of(const void* entry) {
  const std::lock_guard lock(mutex);
  require(symbols.contains(entry), cudaErrorInvalidDeviceFunction);
  CUfunction function = nullptr;
  cuModuleGetFunction(&function, module_of(*symbols[entry].binary), symbols[entry].name);
  entries[function] = entry;
  return function;
}

const void* entry_of(CUfunction function) {
  const std::lock_guard lock(mutex);
  return entries.contains(function) ? entries[function] : function;
}

Variable variable_of(const void* symbol) {
  const std::lock_guard lock(mutex);
  require(symbols.contains(symbol), cudaErrorInvalidSymbol);
  Variable variable;
  cuModuleGetGlobal(&variable.address, &variable.size, module_of(*symbols[symbol].binary),
                    symbols[symbol].name);
  return variable;
}

extern "C" {
Binary* __cudaRegisterFatBinary(const void* code) { return new Binary{code}; }
void __cudaRegisterFatBinaryEnd(Binary*) {}
void __cudaUnregisterFatBinary(Binary*) {}
void __cudaRegisterFunction(Binary* binary, const void* entry, char*, const char* name) {
  symbols[entry] = {binary, name};
}
void __cudaRegisterVar(Binary* binary, const void* shadow, char*, const char* name) {
  symbols[shadow] = {binary, name};
}
unsigned __cudaGetKernel(const void** kernel, const void* entry) {
  *kernel = entry;
  return cudaSuccess;
}
}

}  // namespace cukiln::shim
