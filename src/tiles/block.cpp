#include "tiles/block.hpp"

#include <cukiln/error.hpp>

#include <algorithm>

namespace cukiln::tiles {
namespace {

constinit thread_local TileBlock* current_block = nullptr;

constexpr int multiprocessor_registers = 65536;
/// The driver keeps this much shared memory for each resident block.
constexpr int reserved_shared_bytes = 1024;

struct alignas(tile_alignment) AlignedBytes {
  std::array<char, tile_alignment> bytes;
};

/// The shuffle keeps the assembler from reading the address anew, and slowly, at each use.
Pointer<char> start_of_shared_memory(const Value<unsigned>& lane) {
  const Pointer<char> start = dynamic_shared<AlignedBytes>().as<char>();
  const auto address = cast<unsigned>(start.address());
  return start + (shuffle(address + lane, 0) - address);
}

}  // namespace

void refuse(std::string_view problem) {
  if (current_block == nullptr) throw BuildError(std::string(problem));
  const detail::Site& site = current_block->site;
  throw BuildError(formatted("{}, at or after {}:{}: {}", current_block->name,
                             site.file != nullptr ? site.file : "", site.line, problem));
}

void assert_rule(const Value<bool>& holds, std::string_view rule) {
  detail::add_assertion(detail::term(holds), rule, {});
}

void note_in_trace(std::initializer_list<int> values) {
  for (const int* next = values.begin(); next != values.end();) {
    std::uint64_t pair = static_cast<unsigned>(*next++);
    if (next != values.end()) pair = pair << 32 | static_cast<unsigned>(*next++);
    constant(pair);
  }
}

int capability_for(const Config& config, const DeviceInfo& info) {
  if (config.capability == 0 || config.capability >= info.capability) return info.capability;
  return std::min(config.capability, 89);
}

TileBlock::TileBlock(const Config& given, const DeviceInfo& info, std::string_view kernel_name,
                     std::size_t size)
    : name(kernel_name),
      capability(capability_for(given, info)),
      consumers(given.consumers),
      cluster(is_hopper() ? given.cluster : 1),
      resident_blocks(given.resident_blocks),
      shared_limit((static_cast<int>(info.max_shared_bytes) + reserved_shared_bytes) /
                       resident_blocks -
                   reserved_shared_bytes),
      checks_rules(info.is_cpu),
      thread(special_register<unsigned>("%tid.x")),
      lane(lane_index()),
      // The shuffle tells the assembler that the lanes agree, so that it can use uniform registers.
      warp(shuffle(thread >> 5, 0)),
      rank(cluster > 1 ? special_register<unsigned>("%cluster_ctarank") : Value<unsigned>()),
      grid_rows(argument(static_cast<unsigned>(count(given.grid.rows, cluster)))),
      grid_columns(argument(static_cast<unsigned>(given.grid.columns))),
      grid_size(argument(static_cast<unsigned>(size))),
      shared_(start_of_shared_memory(lane)),
      outer_(std::exchange(current_block, this)) {
  note_in_trace({capability, consumers, cluster, shared_limit});
  tensor_maps.reserve(4);
  // `specialize` waits again. So this wait is dropped unless memory is used before then, and the
  // block sets itself up while the previous kernel still runs.
  if (capability >= 90) instruction("griddepcontrol.wait");
}

TileBlock::~TileBlock() { current_block = outer_; }

TileBlock& TileBlock::current() {
  require(current_block != nullptr, "tiles can be used only in the kernel of ck::tiles::launch");
  return *current_block;
}

TileBlock& TileBlock::in(Role role, std::string_view what, detail::Site site) {
  TileBlock& block = current();
  if (site.file != nullptr) block.site = site;
  require(block.role == role, "{} belongs {}", what,
          role == Role::both       ? "before specialize"
          : role == Role::producer ? "in the producer, which is the first lambda of specialize"
                                   : "in the consumer, which is the second lambda of specialize");
  return block;
}

int TileBlock::free_bytes() const {
  return shared_limit - tiles_end - consumers * group_warps * least_staging_bytes;
}

int TileBlock::allocate(std::size_t bytes, const std::string& what) {
  require(std::cmp_less_equal(bytes, free_bytes()),
          "{} = {} bytes of shared memory, but {} are left of a block's {}, after {} for other "
          "tiles and {} for barriers and stores: use fewer stages or smaller tiles",
          what, bytes, std::max(free_bytes(), 0), shared_limit, tiles_end - barrier_bytes,
          shared_limit - free_bytes() - tiles_end + barrier_bytes);
  const auto size = static_cast<int>(count(bytes, tile_alignment)) * tile_alignment;
  return std::exchange(tiles_end, tiles_end + size);
}

int TileBlock::allocate_barriers(int count) {
  const int end = barriers_end + 8 * count;
  require(
      end <= barrier_bytes,
      "its pipelines take {} bytes of barriers, 16 for each stage and 8 more each, but can take {}",
      end, barrier_bytes);
  return std::exchange(barriers_end, end);
}

Pointer<char> TileBlock::shared_at(int offset) const { return shared_ + constant(offset); }

Pointer<char> TileBlock::staging() const {
  return shared_at(staging_start) + warp * constant(staging_bytes);
}

Pointer<char> TileBlock::staging_of(int warp_in_consumer) const {
  return shared_at(staging_start + warp_in_consumer * staging_bytes) +
         (warp & constant(~3U)) * constant(staging_bytes);
}

int TileBlock::launch_registers() const {
  return std::min(multiprocessor_registers / (threads() * resident_blocks) / 8 * 8, 248);
}

int TileBlock::producer_registers() const {
  if (!is_hopper() || launch_registers() == 248) return launch_registers();
  return std::min(launch_registers(), has_thread_copies ? 56 : consumers == 2 ? 40 : 24);
}

int TileBlock::consumer_registers() const {
  const int spared = launch_registers() - producer_registers();
  return std::min(launch_registers() + spared / consumers / 8 * 8, 248);
}

void TileBlock::sync_consumers() const { instruction("bar.sync", 1, consumers * group_threads); }

void TileBlock::sync_own_consumer() const {
  instruction("bar.sync", constant(2U) + warp / constant(4U), group_threads);
}

}  // namespace cukiln::tiles
