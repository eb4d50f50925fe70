#pragma once

#include <cukiln/native.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

struct CUDA_RESOURCE_VIEW_DESC_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUgraphNode_st;
struct CUlinkState_st;
struct CUmemPoolHandle_st;

/// The part of the CUDA driver API that cukiln uses. Each list pairs our name with cuda.h's, so
/// that a test can hold the values against the toolkit's.
namespace cukiln::driver {

using Context = CUctx_st*;
using Event = CUevent_st*;
using Function = CUfunc_st*;
using Graph = CUgraph_st*;
using Node = CUgraphNode_st*;
using Replay = CUgraphExec_st*;
using Link = CUlinkState_st*;
using Module = CUmod_st*;
using Pool = CUmemPoolHandle_st*;
using Stream = CUstream_st*;
using Device = int;
using Address = std::uint64_t;
using Texture = std::uint64_t;
using Uuid = std::array<char, 16>;

// clang-format off
#define CUKILN_DRIVER_STATUSES(X) \
  X(success, CUDA_SUCCESS, 0) \
  X(invalid_value, CUDA_ERROR_INVALID_VALUE, 1) \
  X(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(not_initialized, CUDA_ERROR_NOT_INITIALIZED, 3) \
  X(deinitialized, CUDA_ERROR_DEINITIALIZED, 4) \
  X(stub_library, CUDA_ERROR_STUB_LIBRARY, 34) \
  X(no_device, CUDA_ERROR_NO_DEVICE, 100) \
  X(invalid_device, CUDA_ERROR_INVALID_DEVICE, 101) \
  X(invalid_image, CUDA_ERROR_INVALID_IMAGE, 200) \
  X(invalid_context, CUDA_ERROR_INVALID_CONTEXT, 201) \
  X(no_binary_for_gpu, CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
  X(ecc_uncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE, 214) \
  X(unsupported_limit, CUDA_ERROR_UNSUPPORTED_LIMIT, 215) \
  X(invalid_ptx, CUDA_ERROR_INVALID_PTX, 218) \
  X(unsupported_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
  X(invalid_source, CUDA_ERROR_INVALID_SOURCE, 300) \
  X(invalid_handle, CUDA_ERROR_INVALID_HANDLE, 400) \
  X(not_found, CUDA_ERROR_NOT_FOUND, 500) \
  X(not_ready, CUDA_ERROR_NOT_READY, 600) \
  X(illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
  X(launch_out_of_resources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701) \
  X(launch_timeout, CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
  X(context_is_destroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED, 709) \
  X(assertion, CUDA_ERROR_ASSERT, 710) \
  X(hardware_stack_error, CUDA_ERROR_HARDWARE_STACK_ERROR, 714) \
  X(illegal_instruction, CUDA_ERROR_ILLEGAL_INSTRUCTION, 715) \
  X(misaligned_address, CUDA_ERROR_MISALIGNED_ADDRESS, 716) \
  X(invalid_address_space, CUDA_ERROR_INVALID_ADDRESS_SPACE, 717) \
  X(invalid_pc, CUDA_ERROR_INVALID_PC, 718) \
  X(launch_failed, CUDA_ERROR_LAUNCH_FAILED, 719) \
  X(cooperative_launch_too_large, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720) \
  X(not_supported, CUDA_ERROR_NOT_SUPPORTED, 801) \
  X(system_driver_mismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803) \
  X(mps_client_terminated, CUDA_ERROR_MPS_CLIENT_TERMINATED, 810) \
  X(external_device, CUDA_ERROR_EXTERNAL_DEVICE, 911) \
  X(invalid_cluster_size, CUDA_ERROR_INVALID_CLUSTER_SIZE, 912) \
  X(unknown, CUDA_ERROR_UNKNOWN, 999)

// cuda.h has these from 12.8 on.
#define CUKILN_DRIVER_NEWER_STATUSES(X) \
  X(contained, CUDA_ERROR_CONTAINED, 226) \
  X(tensor_memory_leak, CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)

#define CUKILN_DRIVER_DEVICE_ATTRIBUTES(X) \
  X(max_threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
  X(max_block_x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2) \
  X(max_block_y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3) \
  X(max_block_z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4) \
  X(max_grid_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
  X(max_grid_y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6) \
  X(max_grid_z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7) \
  X(constant_memory, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 9) \
  X(warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10) \
  X(max_registers_per_block, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 12) \
  X(multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
  X(l2_cache_size, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
  X(max_threads_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39) \
  X(max_texture_width, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH, 70) \
  X(max_texture_height, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT, 71) \
  X(capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(concurrent_managed_access, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89) \
  X(cooperative_launch, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95) \
  X(max_shared_per_block_optin, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(uses_host_page_tables, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, 100) \
  X(memory_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115) \
  X(cluster_launch, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, 120)

#define CUKILN_DRIVER_FUNCTION_ATTRIBUTES(X) \
  X(max_threads_per_block, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
  X(shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
  X(constant_bytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 2) \
  X(local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3) \
  X(registers, CU_FUNC_ATTRIBUTE_NUM_REGS, 4) \
  X(max_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
  X(required_cluster_x, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 11) \
  X(required_cluster_y, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 12) \
  X(required_cluster_z, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, 13) \
  X(non_portable_cluster, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 14)

#define CUKILN_DRIVER_LIMITS(X) \
  X(stack_size, CU_LIMIT_STACK_SIZE, 0) \
  X(printf_buffer_size, CU_LIMIT_PRINTF_FIFO_SIZE, 1) \
  X(heap_size, CU_LIMIT_MALLOC_HEAP_SIZE, 2) \
  X(pending_launches, CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 4)

#define CUKILN_DRIVER_JIT_OPTIONS(X) \
  X(max_registers, CU_JIT_MAX_REGISTERS, 0) \
  X(info_log, CU_JIT_INFO_LOG_BUFFER, 3) \
  X(info_log_size, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 4) \
  X(error_log, CU_JIT_ERROR_LOG_BUFFER, 5) \
  X(error_log_size, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
  X(optimization_level, CU_JIT_OPTIMIZATION_LEVEL, 7) \
  X(target, CU_JIT_TARGET, 9) \
  X(debug_info, CU_JIT_GENERATE_DEBUG_INFO, 11) \
  X(verbose, CU_JIT_LOG_VERBOSE, 12) \
  X(line_info, CU_JIT_GENERATE_LINE_INFO, 13)

#define CUKILN_DRIVER_JIT_INPUTS(X) \
  X(cubin, CU_JIT_INPUT_CUBIN, 0) \
  X(ptx, CU_JIT_INPUT_PTX, 1) \
  X(library, CU_JIT_INPUT_LIBRARY, 4)

#define CUKILN_DRIVER_LAUNCH_ATTRIBUTES(X) \
  X(ignore, CU_LAUNCH_ATTRIBUTE_IGNORE, 0) \
  X(cooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 2) \
  X(cluster, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)

#define CUKILN_DRIVER_POOL_ATTRIBUTES(X) \
  X(internal_dependencies, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, 3) \
  X(release_threshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)

#define CUKILN_DRIVER_POINTER_ATTRIBUTES(X) \
  X(memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)

#define CUKILN_DRIVER_FLAGS(X) \
  X(stream_non_blocking, CU_STREAM_NON_BLOCKING, 1) \
  X(event_disable_timing, CU_EVENT_DISABLE_TIMING, 2) \
  X(host_portable, CU_MEMHOSTALLOC_PORTABLE, 1) \
  X(host_mapped, CU_MEMHOSTALLOC_DEVICEMAP, 2) \
  X(attach_global, CU_MEM_ATTACH_GLOBAL, 1) \
  X(memory_host, CU_MEMORYTYPE_HOST, 1) \
  X(memory_device, CU_MEMORYTYPE_DEVICE, 2) \
  X(memory_unified, CU_MEMORYTYPE_UNIFIED, 4) \
  X(resource_pitched, CU_RESOURCE_TYPE_PITCH2D, 3) \
  X(read_as_integer, CU_TRSF_READ_AS_INTEGER, 1) \
  X(normalized_coordinates, CU_TRSF_NORMALIZED_COORDINATES, 2)

#define CUKILN_DRIVER_TEXEL_FORMATS(X) \
  X(u8, CU_AD_FORMAT_UNSIGNED_INT8, 1) \
  X(u16, CU_AD_FORMAT_UNSIGNED_INT16, 2) \
  X(u32, CU_AD_FORMAT_UNSIGNED_INT32, 3) \
  X(s8, CU_AD_FORMAT_SIGNED_INT8, 8) \
  X(s16, CU_AD_FORMAT_SIGNED_INT16, 9) \
  X(s32, CU_AD_FORMAT_SIGNED_INT32, 10) \
  X(f16, CU_AD_FORMAT_HALF, 16) \
  X(f32, CU_AD_FORMAT_FLOAT, 32)

#define CUKILN_DRIVER_ADDRESS_MODES(X) \
  X(wrap, CU_TR_ADDRESS_MODE_WRAP, 0) \
  X(clamp, CU_TR_ADDRESS_MODE_CLAMP, 1) \
  X(mirror, CU_TR_ADDRESS_MODE_MIRROR, 2) \
  X(border, CU_TR_ADDRESS_MODE_BORDER, 3)

#define CUKILN_DRIVER_FILTER_MODES(X) \
  X(nearest, CU_TR_FILTER_MODE_POINT, 0) \
  X(linear, CU_TR_FILTER_MODE_LINEAR, 1)

#define CUKILN_ENUMERATOR(name, cuda_name, value) name = (value),
enum class Status : unsigned {
  CUKILN_DRIVER_STATUSES(CUKILN_ENUMERATOR) CUKILN_DRIVER_NEWER_STATUSES(CUKILN_ENUMERATOR)
};
enum class DeviceAttribute : unsigned { CUKILN_DRIVER_DEVICE_ATTRIBUTES(CUKILN_ENUMERATOR) };
enum class FunctionAttribute : unsigned { CUKILN_DRIVER_FUNCTION_ATTRIBUTES(CUKILN_ENUMERATOR) };
enum class Limit : unsigned { CUKILN_DRIVER_LIMITS(CUKILN_ENUMERATOR) };
enum class JitOption : unsigned { CUKILN_DRIVER_JIT_OPTIONS(CUKILN_ENUMERATOR) };
enum class JitInput : unsigned { CUKILN_DRIVER_JIT_INPUTS(CUKILN_ENUMERATOR) };
enum class LaunchAttributeId : unsigned { CUKILN_DRIVER_LAUNCH_ATTRIBUTES(CUKILN_ENUMERATOR) };
enum class PoolAttribute : unsigned { CUKILN_DRIVER_POOL_ATTRIBUTES(CUKILN_ENUMERATOR) };
enum class PointerAttribute : unsigned { CUKILN_DRIVER_POINTER_ATTRIBUTES(CUKILN_ENUMERATOR) };
enum class TexelFormat : unsigned { CUKILN_DRIVER_TEXEL_FORMATS(CUKILN_ENUMERATOR) };
enum class AddressMode : unsigned { CUKILN_DRIVER_ADDRESS_MODES(CUKILN_ENUMERATOR) };
enum class FilterMode : unsigned { CUKILN_DRIVER_FILTER_MODES(CUKILN_ENUMERATOR) };
enum Flag : unsigned { CUKILN_DRIVER_FLAGS(CUKILN_ENUMERATOR) };
#undef CUKILN_ENUMERATOR
// clang-format on

/// cuda.h's name for `status`, or null if it is not in the list above.
const char* status_name(Status status);

/// Whether `status` says that a kernel did something wrong.
bool is_fault(Status status);

/// Whether every later call in the context returns `status` too: a fault, or trouble from outside.
bool is_sticky(Status status);

/// `CU_STREAM_LEGACY`, which takes turns with all streams but the non-blocking ones.
inline Stream legacy_stream() { return reinterpret_cast<Stream>(1); }
/// `CU_STREAM_PER_THREAD`, which names another stream in each thread.
inline Stream per_thread_stream() { return reinterpret_cast<Stream>(2); }

}  // namespace cukiln::driver
