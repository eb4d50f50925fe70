// Launches a kernel of tiles, and divides its threads between the roles.

#include <cukiln/detail/callbacks.hpp>
#include <cukiln/error.hpp>

#include <algorithm>

#include "tiles/block.hpp"

namespace cukiln::tiles {
namespace {

void check_config(const Config& config, const DeviceInfo& info, std::string_view name) {
  const auto check = [&](bool holds, const char* field, int value, const char* rule) {
    if (!holds)
      throw BuildError(formatted("{}: {} is {}, but must be {}", name, field, value, rule));
  };
  check(config.consumers >= 1 && config.consumers <= 4, "consumers", config.consumers, "1 to 4");
  check(config.cluster == 1 || config.cluster == 2 || config.cluster == 4, "cluster",
        config.cluster, "1, 2 or 4");
  check(config.capability == 0 || config.capability >= 70, "capability", config.capability,
        "0, or 70 or more");
  const int threads = (config.consumers + 1) * group_threads;
  const int most = info.max_threads_per_multiprocessor / threads;
  if (config.resident_blocks < 1 || config.resident_blocks > most) {
    throw BuildError(formatted(
        "{}: resident_blocks is {}, but must be 1 to {}: a block has {} threads, and a "
        "multiprocessor {}",
        name, config.resident_blocks, most, threads, info.max_threads_per_multiprocessor));
  }
}

/// The clusters' tiles in all, which a kernel counts in 32 bits.
std::size_t size_of(const Grid& grid, int cluster, std::string_view name) {
  constexpr double most = 1 << 30;
  const auto number = [](std::size_t size) { return static_cast<double>(size); };
  if (number(grid.rows) * number(grid.columns) * number(grid.batches) > most) {
    throw ArgumentError(formatted("{}: the grid has {} x {} x {} tiles, but can have 2^30 in all",
                                  name, std::size_t{grid.rows}, std::size_t{grid.columns},
                                  std::size_t{grid.batches}));
  }
  return count(grid.rows, cluster) * grid.columns * grid.batches;
}

/// It orders no memory, which would take a fence of the whole device.
void sync_cluster() {
  instruction("barrier.cluster.arrive.relaxed");
  instruction("barrier.cluster.wait");
}

void run_producer(TileBlock& block, LibraryCode& library, const std::function<void()>& producer) {
  block.role = Role::producer;
  if (block.producer_registers() < block.launch_registers()) {
    instruction("setmaxnreg.dec.sync.aligned.u32", block.producer_registers());
  }
  const auto produce = [&] {
    library.call_user(producer);
    for (const auto& note : block.at_end_of_producer) note();
  };
  if (block.has_thread_copies || !block.is_hopper()) {
    produce();
    if (block.capability >= 80) instruction("cp.async.wait_all");
    return;
  }
  CK_IF (block.warp == block.consumers * group_warps) {
    const std::pair<Value<unsigned>, Value<bool>> elected;
    instruction("elect.sync", elected, ~0U);
    CK_IF (elected.second) {
      detail::note_use(id_of(elected.first));  // An empty producer is no mistake.
      produce();
    }
  }
}

void run_consumer(TileBlock& block, LibraryCode& library,
                  const std::function<void(const Value<int>&)>& consumer) {
  block.role = Role::consumer;
  if (block.consumer_registers() > block.launch_registers()) {
    instruction("setmaxnreg.inc.sync.aligned.u32", block.consumer_registers());
  }
  const Value<int> number = block.warp >> 2;
  const bool has_turns = block.is_hopper() && block.consumers > 1;
  if (has_turns) {
    CK_IF (number == block.consumers - 1) {
      instruction("bar.arrive", block.turn_barrier(), 2 * group_threads);
    }
  }
  library.call_user([&] { consumer(number); });
  require(block.products_in_flight.empty(),
          "the consumer ends with a product in flight: call wait() on what start_mma gives");
  if (has_turns) {
    CK_IF (number == 0) instruction("bar.sync", block.turn_barrier(), 2 * group_threads);
  }
  if (block.has_bulk_stores) instruction("cp.async.bulk.wait_group.read", 0);
}

}  // namespace

void launch(const Device& device, const Config& config, const std::function<void()>& kernel,
            const TraceOptions& options, detail::Site site) {
  const DeviceInfo& info = device.info();
  check_config(config, info, options.name);
  const int capability = capability_for(config, info);
  const int cluster = capability == 90 ? config.cluster : 1;
  const std::size_t size = size_of(config.grid, cluster, options.name);
  const std::size_t resident = info.multiprocessors / cluster * config.resident_blocks;
  const int threads = (config.consumers + 1) * group_threads;

  LaunchConfig shape{.grid = (config.persistent ? std::min(size, resident) : size) * cluster,
                     .block = threads,
                     .stream = config.stream,
                     .programmatic_dependent = capability >= 90};
  if (cluster > 1) shape.cluster = cluster;
  TraceOptions bounded = options;
  bounded.bounds = {.block = threads, .min_blocks_per_multiprocessor = config.resident_blocks};
  const auto trace = [&] {
    std::optional<LibraryCode> library(std::in_place, site);
    TileBlock block(config, info, options.name, size);
    block.site = site;
    library.reset();
    kernel();
    require(block.role == Role::ended || detail::has_skipped_body(),
            "a kernel of tiles must end with specialize");
  };
  device.launch(shape, trace, bounded);
}

void specialize(const std::function<void()>& producer,
                const std::function<void(const Value<int>&)>& consumer, detail::Site site) {
  TileBlock& block = TileBlock::current();
  require(block.role == Role::both, "specialize can be called once, and ends the kernel");
  LibraryCode library(site);
  const int warps = block.consumers * group_warps;
  block.staging_bytes =
      (block.free_bytes() >= warps * least_staging_bytes ? 2 : 1) * least_staging_bytes;
  block.staging_start = block.tiles_end;
  detail::reserve_dynamic_shared(block.staging_start + warps * block.staging_bytes);

  if (!block.tensor_maps.empty()) {
    CK_IF (block.warp == warps) {
      for (const auto& map : block.tensor_maps) instruction("prefetch.tensormap", map);
    }
  }
  // The barriers are now initialised, for the other threads and for the copy engine.
  if (block.is_hopper()) instruction("fence.proxy.async.shared::cta");
  if (block.cluster > 1) instruction("fence.mbarrier_init.release.cluster");
  barrier();
  if (block.cluster > 1) sync_cluster();
  if (block.capability >= 90) {
    instruction("griddepcontrol.wait");
    instruction("griddepcontrol.launch_dependents");
  }
  CK_IF (block.warp >= warps) {
    run_producer(block, library, producer);
  } CK_ELSE {
    run_consumer(block, library, consumer);
  }
  block.role = Role::ended;
  if (!block.at_end_of_block.empty()) {
    barrier();
    CK_IF (block.warp < warps) {
      for (const auto& check : block.at_end_of_block) check();
    }
  }
  // No block may end while another can still arrive at its barriers.
  if (block.cluster > 1) sync_cluster();
}

void in_turn(const std::function<void()>& body, detail::Site site) {
  const TileBlock& block = TileBlock::in(Role::consumer, "in_turn", site);
  if (!block.is_hopper() || block.consumers == 1) return body();
  LibraryCode library(site);
  const Value<unsigned> own = block.warp >> 2;
  instruction("bar.sync", block.turn_barrier() + own, 2 * group_threads);
  library.call_user(body);
  const Value<unsigned> next = select(own == block.consumers - 1, 0U, own + 1);
  instruction("bar.arrive", block.turn_barrier() + next, 2 * group_threads);
}

}  // namespace cukiln::tiles
