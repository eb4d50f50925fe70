// Kernel attributes, occupancy and launches.

#include <span>

#include "cpu/api/loaded.hpp"
#include "cpu/api/streams/capture.hpp"
#include "cpu/api/work.hpp"
#include "cpu/execute/grid.hpp"

namespace cukiln::cpu {
namespace {

std::size_t attribute_of(const LoadedKernel& loaded, CUfunction_attribute which) {
  const Kernel& kernel = *loaded.kernel;
  const Dimensions cluster = kernel.required_cluster().value_or(Dimensions{});
  switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kernel.max_threads();
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return kernel.decoded.shared_bytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return loaded.module->constant_bytes();
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return kernel.decoded.stack_bytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return thread_registers;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return kernel.max_dynamic_shared_bytes;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return kernel.decoded.sites.front().unit->architecture();
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return kernel.profile.capability;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return -1;  // The default.
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: return kernel.needs_cluster();
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: return cluster[0];
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: return cluster[1];
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: return cluster[2];
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: return kernel.allows_large_clusters;
    case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA:
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: return 0;
  }
  throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

/// `extra` lists pairs of a key and a value: 1 for the packed parameters, 2 for their size.
std::span<const std::byte> packed_parameters(void** extra) {
  const std::byte* bytes = nullptr;
  std::size_t size = 0;
  for (; *extra != nullptr; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    require(key <= 2 && extra[1] != nullptr);
    if (key == 1) bytes = static_cast<const std::byte*>(extra[1]);
    if (key == 2) size = *static_cast<const std::size_t*>(extra[1]);
  }
  return {bytes, bytes ? size : 0};
}

std::vector<std::byte> gather_parameters(const DecodedKernel& decoded, void** pointers,
                                         void** extra) {
  require(!pointers || !extra);
  if (extra) {
    const std::span<const std::byte> packed = packed_parameters(extra);
    require(packed.size() >= decoded.parameter_bytes);
    return {packed.data(), packed.data() + decoded.parameter_bytes};
  }
  std::vector<std::byte> bytes(decoded.parameter_bytes);
  for (std::size_t i = 0; const Field& field : decoded.parameters) {
    require(pointers && pointers[i]);
    std::copy_n(static_cast<const std::byte*>(pointers[i++]), field.size,
                bytes.data() + field.offset);
  }
  return bytes;
}

}  // namespace

void cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction handle) {
  out(value) = static_cast<int>(attribute_of(*object_of<LoadedKernel>(handle), which));
}

void cuFuncSetAttribute(CUfunction handle, CUfunction_attribute which, int value) {
  const std::shared_ptr<LoadedKernel> loaded = object_of<LoadedKernel>(handle);
  if (which == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) return;  // Only a hint.
  Kernel& kernel = *loaded->kernel;
  if (which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED && kernel.profile.has_sm_90()) {
    kernel.allows_large_clusters = value != 0;
    return;
  }
  require(which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
          kernel.decoded.shared_bytes + value <= kernel.profile.max_shared_bytes);
  kernel.max_dynamic_shared_bytes = value;
}

void cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction handle, int threads,
                                                 std::size_t shared_bytes) {
  require(threads > 0);
  out(blocks) =
      static_cast<int>(object_of<LoadedKernel>(handle)->kernel->occupancy(threads, shared_bytes));
}

void cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction handle, void** parameters,
                      void** extra) {
  require(config != nullptr && (config->attrs || config->numAttrs == 0));
  const BoundStream bound = BoundStream::of(config->hStream);
  Launch launch = describe_launch(handle, *config, parameters, extra);
  require(launch.context == bound.context, CUDA_ERROR_INVALID_HANDLE);
  for (const auto& [id, value] : std::span(config->attrs, config->numAttrs)) {
    apply_attribute(launch, id, value);
  }
  require_success(launch.validate());
  if (bound.stream) launch.priority = bound.stream->priority;
  if (is_capturing(bound)) return capture(bound, std::move(launch));
  bound.context->enqueue(bound.stream, prepare_grid(std::move(launch)));
}

void cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                    unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                    CUstream stream, void** parameters, void** extra) {
  const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x, block_y,
                              block_z, shared_bytes, stream, nullptr, 0};
  cuLaunchKernelEx(&config, handle, parameters, extra);
}

Launch describe_launch(CUfunction function, const Dimensions& grid, const Dimensions& block,
                       unsigned shared_bytes, void** pointers, void** extra) {
  const std::shared_ptr<LoadedKernel> loaded = object_of<LoadedKernel>(function);
  return {loaded->context,
          loaded->module,
          loaded->kernel,
          loaded->kernel->blocks_in(grid),
          block,
          shared_bytes,
          gather_parameters(loaded->kernel->decoded, pointers, extra)};
}

// A programmatic dependency only allows two grids to overlap. Here they never do.
void apply_attribute(Launch& launch, CUlaunchAttributeID id, const CUlaunchAttributeValue& value) {
  if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) launch.is_cooperative = value.cooperative != 0;
  if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
    const auto [x, y, z] = value.clusterDim;
    launch.asked_cluster = {x, y, z};
  }
}

}  // namespace cukiln::cpu
