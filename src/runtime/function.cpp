#include "runtime/function.hpp"

#include <algorithm>
#include <mutex>

#include "runtime/recording.hpp"
#include "support/format.hpp"
#include "support/profiler.hpp"

namespace cukiln::runtime {

using driver::FunctionAttribute;

namespace {

std::array<unsigned, 3> narrowed(const Dim3& extent) {
  return {static_cast<unsigned>(extent.x), static_cast<unsigned>(extent.y),
          static_cast<unsigned>(extent.z)};
}

}  // namespace

Function::Function(LoadedModule& owner, const Signature& declared)
    : module(owner),
      context(owner.context),
      signature(declared),
      native(owner.native_function(declared)),
      resources{.registers = attribute(FunctionAttribute::registers),
                .shared_bytes = Size(attribute(FunctionAttribute::shared_bytes)),
                .local_bytes = Size(attribute(FunctionAttribute::local_bytes)),
                .max_threads_per_block = attribute(FunctionAttribute::max_threads_per_block)},
      required_cluster(read_required_cluster()),
      grid_unit(std::max(declared.grid_cluster[0], 1U), std::max(declared.grid_cluster[1], 1U),
                std::max(declared.grid_cluster[2], 1U)),
      plain_block(declared.required_block[0] == 0 && required_cluster == Dim3()
                      ? resources.max_threads_per_block
                      : 0),
      accepted(declared.parameters.size()),
      number_(context.register_kernel(declared.name)),
      allowed_shared_bytes_(attribute(FunctionAttribute::max_dynamic_shared_bytes)) {}

int Function::attribute(FunctionAttribute which) const {
  const Context::Current current(context);
  int value = 0;
  context.check(context.table.function_attribute(&value, which, native), "read a kernel's needs");
  return value;
}

Dim3 Function::read_required_cluster() const {
  if (!context.info.has_clusters) return {};
  const auto read = [&](FunctionAttribute which) { return std::max(attribute(which), 1); };
  return {read(FunctionAttribute::required_cluster_x), read(FunctionAttribute::required_cluster_y),
          read(FunctionAttribute::required_cluster_z)};
}

void Function::raise_shared_limit(std::size_t bytes) {
  const std::size_t limit = context.info.max_shared_bytes;
  if (bytes > limit || resources.shared_bytes + bytes > limit) {
    throw ArgumentError(formatted(
        "{}: {} bytes of static + {} of dynamic shared memory = {}, but a block on {} can have {}",
        signature.name, resources.shared_bytes, bytes, resources.shared_bytes + bytes,
        context.info.name, limit));
  }
  // Other objects may stand for the same native function, and rely on its limit never falling.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const std::size_t allowed = attribute(FunctionAttribute::max_dynamic_shared_bytes);
  if (bytes > allowed) {
    const Context::Current current(context);
    context.check(context.table.function_set_attribute(
                      native, FunctionAttribute::max_dynamic_shared_bytes, static_cast<int>(bytes)),
                  "raise a kernel's limit on shared memory");
  }
  allowed_shared_bytes_.store(std::max(bytes, allowed), std::memory_order_release);
}

std::size_t Function::resident_blocks(std::size_t threads, std::size_t shared_bytes) {
  if (threads == 0 || std::cmp_greater(threads, resources.max_threads_per_block)) return 0;
  allow_shared_bytes(shared_bytes);
  const Context::Current current(context);
  int blocks = 0;
  context.check(
      context.table.occupancy_blocks(&blocks, native, static_cast<int>(threads), shared_bytes),
      "compute a kernel's occupancy");
  return static_cast<std::size_t>(blocks) * context.info.multiprocessors;
}

unsigned Function::best_block_size(std::size_t shared_bytes) {
  const std::uint64_t last = last_best_block_.load(std::memory_order_relaxed);
  if (last != 0 && last >> 16 == shared_bytes) return last & 0xFFFF;

  unsigned best = std::min(resources.max_threads_per_block, 32);
  std::size_t most_threads = 0;
  // Among equals, middling sizes schedule best.
  for (const unsigned size : {256, 128, 512, 1024, 64, 32}) {
    const std::size_t threads = size * resident_blocks(size, shared_bytes);
    if (threads > most_threads) best = size;
    most_threads = std::max(most_threads, threads);
  }
  last_best_block_.store(shared_bytes << 16 | best, std::memory_order_relaxed);
  return best;
}

void Function::start(const LaunchConfig& config, const Queue& queue, void** parameters) {
  context.check_process();
  module.usage.note(queue, context.streams);
  if (queue.recording) [[unlikely]]
    return record(config, *queue.recording, parameters);

  const ProfilerRange range("launch", signature.name);
  const auto call = [&] {
    if (config.cluster || config.cooperative) return start_extended(config, queue, parameters);
    const Dim3 &grid = config.grid, &block = config.block;
    return context.table.launch(native, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                config.shared_bytes, queue.native(), parameters, nullptr);
  };
  // The driver takes the context from a stream of ours, which spares making it current.
  Status status = queue.is_borrowed ? Status::invalid_context : call();
  if (status == Status::invalid_context || status == Status::invalid_handle) [[unlikely]] {
    const Context::Current current(context);
    status = call();
  }
  if (status != Status::success) [[unlikely]]
    fail_launch(status);
  context.note_launch(number_);
}

void Function::fail_launch(Status status) const {
  if (status != Status::invalid_cluster_size) context.fail(status, "launch " + signature.name);
  throw ArgumentError(
      formatted("{}: {} cannot run clusters of this size", signature.name, context.info.name),
      {.status = static_cast<int>(status)});
}

unsigned Function::set_attributes(const LaunchConfig& config, Attributes& attributes) const {
  unsigned count = 0;
  if (config.cooperative) attributes[count++] = {driver::LaunchAttributeId::cooperative, {1}};
  if (config.cluster && context.info.has_clusters) {
    const auto [x, y, z] = narrowed(*config.cluster);
    attributes[count++] = {driver::LaunchAttributeId::cluster, {x, y, z}};
    constexpr unsigned largest_portable = 8;
    if (x * y * z > largest_portable) {
      const Context::Current current(context);
      context.table.function_set_attribute(native, FunctionAttribute::non_portable_cluster, 1);
    }
  }
  return count;
}

Status Function::start_extended(const LaunchConfig& config, const Queue& queue,
                                void** parameters) const {
  Attributes attributes{};
  const driver::LaunchConfig native_config{
      narrowed(config.grid), narrowed(config.block), static_cast<unsigned>(config.shared_bytes),
      queue.native(),        attributes.data(),      set_attributes(config, attributes)};
  const Context::Current current(context);
  return context.table.launch_extended(&native_config, native, parameters, nullptr);
}

void Function::record(const LaunchConfig& config, Recording& recording, void** parameters) const {
  Attributes attributes{};
  const unsigned count = set_attributes(config, attributes);
  LaunchStep step{native,
                  narrowed(config.grid),
                  narrowed(config.block),
                  static_cast<unsigned>(config.shared_bytes),
                  {attributes.begin(), attributes.begin() + count}};
  for (const Parameter& parameter : signature.parameters) {
    step.arguments.emplace_back(static_cast<const char*>(*parameters++), parameter.type.size);
  }
  recording.add(std::move(step));
}

}  // namespace cukiln::runtime
