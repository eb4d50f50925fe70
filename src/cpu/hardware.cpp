#include "cpu/hardware.hpp"

#include <unistd.h>

#include <algorithm>

#include "cpu/process.hpp"
#include "cpu/schedule/workers.hpp"
#include "cpu/texture/limits.hpp"

namespace cukiln::cpu {

int device_count() { return process().device_count; }

const Profile& profile_of(CUdevice device) {
  return process().profile ? *process().profile : image::profile_of_ordinal(device);
}

// At least 16, so that a cooperative grid that fits any real GPU also fits a host with few cores.
unsigned multiprocessor_count() { return std::max(16U, worker_count()); }

unsigned blocks_per_multiprocessor(const Profile& profile, std::uint64_t threads,
                                   std::size_t shared_bytes) {
  if (threads == 0 || threads > max_block_threads || shared_bytes > profile.max_shared_bytes)
    return 0;
  const std::size_t by_threads = profile.max_multiprocessor_threads / round_up(threads, warp_size);
  const std::size_t by_memory = (profile.max_shared_bytes + profile.reserved_shared_bytes) /
                                (shared_bytes + profile.reserved_shared_bytes);
  return static_cast<unsigned>(
      std::min({by_threads, by_memory, std::size_t{profile.max_multiprocessor_blocks}}));
}

std::size_t total_memory() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                            static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

std::optional<int> device_attribute(const Profile& profile, CUdevice_attribute attribute) {
  constexpr unsigned last_attribute = 147;  // In CUDA 13.0.
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return profile.capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return profile.capability % 10;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return warp_size;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return max_block_threads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return profile.max_block_size[0];
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return profile.max_block_size[1];
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return profile.max_block_size[2];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return profile.max_grid_size[0];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: return profile.max_grid_size[1];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return profile.max_grid_size[2];
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return multiprocessor_count();
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return profile.max_multiprocessor_threads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:
      return profile.max_multiprocessor_blocks;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return profile.max_block_registers;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return profile.default_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return profile.max_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK: return profile.reserved_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
      return profile.max_shared_bytes + profile.reserved_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY: return profile.max_constant_bytes;
    case CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED: return profile.has_sm_90();
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 4 << 20;
    case CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE: return 3 << 20;
    case CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE: return 128 << 20;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:  // In kHz; matches clock().
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 1'000'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 128;
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: return 2;
    case CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT: return profile.has_sm_90() ? 4 : 1;
    case CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER:
    case CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES:  // The bit of file descriptors.
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_GPU_OVERLAP:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES:
    case CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: return 1;
    default:
      return attribute - 1 < last_attribute ? std::optional(texture_limit(attribute))
                                            : std::nullopt;
  }
}

}  // namespace cukiln::cpu
