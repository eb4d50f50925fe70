// A kernel's attributes, and its launch.

#include <cstring>
#include <span>

#include "cpu/api/loaded.hpp"
#include "cpu/api/work.hpp"
#include "cpu/execute/grid.hpp"

namespace cukiln::cpu {
namespace kernel_api {
namespace {

using driver::FunctionAttribute;

std::size_t attribute_of(const LoadedKernel& loaded, FunctionAttribute which) {
  const Kernel& kernel = *loaded.kernel;
  switch (which) {
    case FunctionAttribute::max_threads_per_block: return kernel.max_threads();
    case FunctionAttribute::shared_bytes: return kernel.program.shared_bytes;
    case FunctionAttribute::constant_bytes: return loaded.module->constant_bytes();
    case FunctionAttribute::local_bytes: return kernel.program.stack_bytes;
    case FunctionAttribute::registers: return thread_registers;
    case FunctionAttribute::max_dynamic_shared_bytes: return kernel.max_dynamic_shared_bytes;
    case FunctionAttribute::required_cluster_x:
    case FunctionAttribute::required_cluster_y:
    case FunctionAttribute::required_cluster_z:
    case FunctionAttribute::non_portable_cluster: return 0;
  }
  throw Refusal{Status::invalid_value};
}

void get_attribute(int* value, FunctionAttribute which, driver::Function handle) {
  out(value) = static_cast<int>(attribute_of(*object_of<LoadedKernel>(handle), which));
}

void set_attribute(driver::Function handle, FunctionAttribute which, int value) {
  const std::shared_ptr<LoadedKernel> loaded = object_of<LoadedKernel>(handle);
  require(which == FunctionAttribute::max_dynamic_shared_bytes && value >= 0 &&
          loaded->kernel->program.shared_bytes + value <= max_shared_bytes);
  loaded->kernel->max_dynamic_shared_bytes = value;
}

void occupancy(int* blocks, driver::Function handle, int threads, std::size_t shared_bytes) {
  require(threads > 0);
  out(blocks) =
      static_cast<int>(object_of<LoadedKernel>(handle)->kernel->occupancy(threads, shared_bytes));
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

std::vector<std::byte> gather_parameters(const Program& program, void** pointers, void** extra) {
  require(!pointers || !extra);
  if (extra) {
    const std::span<const std::byte> packed = packed_parameters(extra);
    require(packed.size() >= program.parameter_bytes);
    return {packed.data(), packed.data() + program.parameter_bytes};
  }
  std::vector<std::byte> bytes(program.parameter_bytes);
  for (std::size_t i = 0; const Field& field : program.parameters) {
    require(pointers && pointers[i]);
    std::copy_n(static_cast<const std::byte*>(pointers[i++]), field.size,
                bytes.data() + field.offset);
  }
  return bytes;
}

void launch_extended(const driver::LaunchConfig* config, driver::Function handle, void** parameters,
                     void** extra) {
  require(config != nullptr && (config->attributes || config->attribute_count == 0));
  const Queue queue = Queue::of(config->stream);
  Launch launch =
      describe_launch(handle, config->grid, config->block, config->shared_bytes, parameters, extra);
  require(launch.context == queue.context, Status::invalid_handle);
  for (const auto& [id, value] : std::span(config->attributes, config->attribute_count)) {
    apply_attribute(launch, id, value);
  }
  require_success(launch.validate());
  queue.context->enqueue(queue.stream, prepare_grid(std::move(launch)));
}

void launch(driver::Function handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
            driver::Stream stream, void** parameters, void** extra) {
  const driver::LaunchConfig config{
      {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, nullptr, 0};
  launch_extended(&config, handle, parameters, extra);
}

}  // namespace
}  // namespace kernel_api

Launch describe_launch(driver::Function function, const Dimensions& grid, const Dimensions& block,
                       unsigned shared_bytes, void** pointers, void** extra) {
  const std::shared_ptr<LoadedKernel> loaded = object_of<LoadedKernel>(function);
  return {loaded->context,
          loaded->module,
          loaded->kernel,
          loaded->kernel->blocks_in(grid),
          block,
          shared_bytes,
          kernel_api::gather_parameters(loaded->kernel->program, pointers, extra)};
}

void apply_attribute(Launch& launch, driver::LaunchAttributeId id,
                     const driver::LaunchAttributeValue& value) {
  if (id == driver::LaunchAttributeId::cooperative) launch.is_cooperative = value[0] != 0;
  if (id == driver::LaunchAttributeId::cluster) {
    require(volume({value[0], value[1], value[2]}) == 1, Status::invalid_cluster_size);
  }
}

void add_kernel_entries(driver::Table& table) {
  table.function_attribute = entry<kernel_api::get_attribute>;
  table.function_set_attribute = entry<kernel_api::set_attribute>;
  table.occupancy_blocks = entry<kernel_api::occupancy>;
  table.launch = entry<kernel_api::launch>;
  table.launch_extended = entry<kernel_api::launch_extended>;
}

}  // namespace cukiln::cpu
