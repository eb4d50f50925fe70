// The attributes, names and parameters of kernels.

#include "cpu/api/loaded.hpp"

namespace cukiln::cpu {
namespace {

std::size_t attribute_of(const LoadedKernel& loaded, CUfunction_attribute which) {
  const Kernel& kernel = *loaded.kernel;
  const Dimensions cluster = loaded.default_cluster().value_or(Dimensions{});
  switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kernel.max_threads();
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return kernel.decoded.shared_bytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return loaded.module->constant_bytes();
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return kernel.decoded.stack_bytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return thread_registers;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return kernel.max_dynamic_shared_bytes;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return kernel.decoded.sites.front().unit->architecture();
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return kernel.profile.capability;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return loaded.carveout;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: return kernel.needs_cluster();
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: return cluster[0];
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: return cluster[1];
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: return cluster[2];
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: return kernel.allows_large_clusters;
    case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA: return 0;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: return loaded.cluster_policy;
  }
  throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

void set_cluster_attribute(LoadedKernel& loaded, CUfunction_attribute which, int value) {
  Kernel& kernel = *loaded.kernel;
  require(kernel.profile.has_sm_90() && value >= 0);
  if (which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
    kernel.allows_large_clusters = value != 0;
  } else if (which == CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE) {
    constexpr int load_balancing = 2;
    require(value <= load_balancing);
    loaded.cluster_policy = value;
  } else {
    require(!kernel.required_cluster());
    loaded.cluster[which - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = value;
  }
}

}  // namespace

std::optional<Dimensions> LoadedKernel::default_cluster() const {
  const Dimensions set{cluster[0], cluster[1], cluster[2]};
  return set == Dimensions{} ? kernel->required_cluster() : set;
}

void cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction handle) {
  out(value) = static_cast<int>(attribute_of(*kernel_of(handle), which));
}

void cuFuncSetAttribute(CUfunction handle, CUfunction_attribute which, int value) {
  const std::shared_ptr<LoadedKernel> loaded = kernel_of(handle);
  Kernel& kernel = *loaded->kernel;
  if (which == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
    require(value >= -1 && value <= 100);
    loaded->carveout = value;
  } else if (which >= CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH &&
             which <= CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE) {
    set_cluster_attribute(*loaded, which, value);
  } else {
    require(which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
            kernel.decoded.shared_bytes + value <= kernel.profile.max_shared_bytes);
    kernel.max_dynamic_shared_bytes = value;
  }
}

// These two are hints, which nothing reads back.
void cuFuncSetCacheConfig(CUfunction handle, CUfunc_cache preference) {
  kernel_of(handle);
  require(preference <= CU_FUNC_CACHE_PREFER_EQUAL);
}

void cuFuncSetSharedMemConfig(CUfunction handle, CUsharedconfig banks) {
  kernel_of(handle);
  require(banks <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

void cuFuncGetModule(CUmodule* module, CUfunction handle) { out(module) = kernel_of(handle)->home; }

void cuFuncGetName(const char** name, CUfunction handle) {
  out(name) = kernel_of(handle)->kernel->function->name.c_str();
}

void cuFuncGetParamInfo(CUfunction handle, std::size_t index, std::size_t* offset,
                        std::size_t* size) {
  const std::shared_ptr<LoadedKernel> loaded = kernel_of(handle);
  const auto& parameters = loaded->kernel->decoded.parameters;
  require(index < parameters.size());
  out(offset) = parameters[index].offset;
  if (size) *size = parameters[index].size;
}

}  // namespace cukiln::cpu
