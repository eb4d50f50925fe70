// Launches.

#include <span>

#include "cpu/api/loaded.hpp"
#include "cpu/api/streams/capture.hpp"
#include "cpu/api/work.hpp"
#include "cpu/execute/grid.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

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

/// Programs seldom check a launch's status, so the refusal is also reported.
[[noreturn]] void refuse_shape(const Launch& launch, CUresult status) {
  const auto text = [](const Dimensions& size) {
    return formatted("({}, {}, {})", size[0], size[1], size[2]);
  };
  const std::optional<Dimensions> cluster = launch.explicit_cluster();
  throw Refusal{
      status,
      formatted("{} cannot run with grid {}, block {}{} and {} bytes of dynamic shared "
                "memory ({}); it allows {} threads a block and {} bytes",
                demangle(launch.kernel->function->name), text(launch.grid), text(launch.block),
                cluster ? ", cluster " + text(*cluster) : "", launch.dynamic_shared_bytes,
                driver::status_name(status), launch.kernel->max_threads(),
                launch.kernel->max_dynamic_shared_bytes.load())};
}

}  // namespace

void cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction handle, void** parameters,
                      void** extra) {
  require(config != nullptr && (config->attrs || config->numAttrs == 0));
  const BoundStream bound = BoundStream::of(config->hStream);
  Launch launch = describe_launch(handle, *config, parameters, extra);
  require(launch.context == bound.context, CUDA_ERROR_INVALID_HANDLE);
  const std::span attributes(config->attrs, config->numAttrs);
  for (const auto& [id, value] : attributes) apply_attribute(launch, id, value);
  if (const CUresult status = launch.validate()) refuse_shape(launch, status);
  if (bound.stream) launch.priority = bound.stream->priority;
  if (is_capturing(bound)) return capture_launch(bound, std::move(launch), handle, attributes);
  bound.context->enqueue(bound.stream, prepare_grid(std::move(launch)));
  // The device may start the kernel's dependents as late as its end.
  for (const auto& [id, value] : attributes) {
    if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
        id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) {
      cuEventRecord(value.programmaticEvent.event, config->hStream);
    }
  }
}

void cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                    unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                    CUstream stream, void** parameters, void** extra) {
  const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x, block_y,
                              block_z, shared_bytes, stream, nullptr, 0};
  cuLaunchKernelEx(&config, handle, parameters, extra);
}

void cuLaunchCooperativeKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                               unsigned block_x, unsigned block_y, unsigned block_z,
                               unsigned shared_bytes, CUstream stream, void** parameters) {
  CUlaunchAttribute cooperative{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
  const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x,      block_y,
                              block_z, shared_bytes, stream, &cooperative, 1};
  cuLaunchKernelEx(&config, handle, parameters, nullptr);
}

Launch describe_launch(CUfunction function, const Dimensions& grid, const Dimensions& block,
                       unsigned shared_bytes, void** pointers, void** extra) {
  const std::shared_ptr<LoadedKernel> loaded = kernel_of(function);
  return {loaded->context,
          loaded->module,
          loaded->kernel,
          loaded->kernel->blocks_in(grid),
          block,
          shared_bytes,
          gather_parameters(loaded->kernel->decoded, pointers, extra),
          false,
          loaded->default_cluster()};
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
