// How many blocks and clusters of a kernel the device holds at once.

#include "cpu/api/loaded.hpp"

namespace cukiln::cpu {
namespace {

/// The only flag concerns caching, which does not limit the CPU device.
void check_occupancy_flags(unsigned flags) { require(flags <= 1); }

unsigned resident_blocks(const Kernel& kernel, const CUlaunchConfig& config) {
  const Dimensions block{config.blockDimX, config.blockDimY, config.blockDimZ};
  require(volume(block) != 0 && (config.attrs || config.numAttrs == 0));
  return multiprocessor_count() * kernel.occupancy(volume(block), config.sharedMemBytes);
}

}  // namespace

void cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction handle, int threads,
                                                 std::size_t shared_bytes) {
  require(threads > 0);
  out(blocks) = static_cast<int>(kernel_of(handle)->kernel->occupancy(threads, shared_bytes));
}

void cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction handle,
                                                          int threads, std::size_t shared_bytes,
                                                          unsigned flags) {
  check_occupancy_flags(flags);
  cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, handle, threads, shared_bytes);
}

// The largest block that gives the most resident threads.
void cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, CUfunction handle,
                                               CUoccupancyB2DSize shared_bytes_for,
                                               std::size_t shared_bytes, int limit,
                                               unsigned flags) {
  check_occupancy_flags(flags);
  require(limit >= 0);
  const std::shared_ptr<LoadedKernel> loaded = kernel_of(handle);
  const Kernel& kernel = *loaded->kernel;
  const int most = std::min<int>(kernel.max_threads(), limit > 0 ? limit : max_block_threads);
  out(grid) = out(block) = 0;
  unsigned best = 0;
  for (int threads = most; threads > 0; threads = round_up(threads, warp_size) - warp_size) {
    const unsigned blocks =
        kernel.occupancy(threads, shared_bytes_for ? shared_bytes_for(threads) : shared_bytes);
    if (blocks * threads <= best) continue;
    best = blocks * threads;
    *grid = static_cast<int>(blocks * multiprocessor_count());
    *block = threads;
  }
}

void cuOccupancyAvailableDynamicSMemPerBlock(std::size_t* bytes, CUfunction handle, int blocks,
                                             int threads) {
  const std::shared_ptr<LoadedKernel> loaded = kernel_of(handle);
  const Kernel& kernel = *loaded->kernel;
  require(blocks > 0 && threads > 0 && blocks <= static_cast<int>(kernel.occupancy(threads, 0)));
  // Like CUDA's, this does not set aside each block's reserved part.
  const std::size_t share =
      (kernel.profile.max_shared_bytes + kernel.profile.reserved_shared_bytes) / blocks;
  out(bytes) =
      std::min(share - kernel.decoded.shared_bytes, kernel.max_dynamic_shared_bytes.load());
}

void cuOccupancyMaxActiveClusters(int* clusters, CUfunction handle, const CUlaunchConfig* config) {
  const std::shared_ptr<LoadedKernel> loaded = kernel_of(handle);
  const unsigned blocks = resident_blocks(*loaded->kernel, out(config));
  std::optional<Dimensions> cluster = loaded->default_cluster();
  for (const auto& [id, value] : std::span(config->attrs, config->numAttrs)) {
    if (id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
    const Dimensions asked{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    require(cluster.value_or(asked) == asked, CUDA_ERROR_INVALID_CLUSTER_SIZE);
    cluster = asked;
  }
  const std::uint64_t size = volume(cluster.value_or(Dimensions{}));
  require(size - 1 < loaded->kernel->max_cluster_blocks(), CUDA_ERROR_INVALID_CLUSTER_SIZE);
  out(clusters) = static_cast<int>(blocks / size);
}

void cuOccupancyMaxPotentialClusterSize(int* size, CUfunction handle,
                                        const CUlaunchConfig* config) {
  const std::shared_ptr<LoadedKernel> loaded = kernel_of(handle);
  const std::optional<Dimensions> fixed = loaded->default_cluster();
  const unsigned most =
      std::min(resident_blocks(*loaded->kernel, out(config)), loaded->kernel->max_cluster_blocks());
  out(size) = static_cast<int>(fixed ? volume(*fixed) : most);
}

}  // namespace cukiln::cpu
