// Declares the driver API types that api.def lists.
#pragma once

#include <cukiln/native.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

struct CUgraph_st;
struct CUgraphExec_st;
struct CUgraphNode_st;
struct CUkern_st;
struct CUlib_st;
struct CUlinkState_st;
struct CUmemPoolHandle_st;
struct CUmipmappedArray_st;
struct CUtensorMap_st;
struct CUuserObject_st;

namespace cukiln {

// clang-format off
#include "driver/list/declare.def"
#include "driver/api.def"
// clang-format on

/// The legacy default stream. Synchronizes implicitly with all but non-blocking streams.
#define CU_STREAM_LEGACY (reinterpret_cast<CUstream_st*>(1))
/// The calling thread's own default stream.
#define CU_STREAM_PER_THREAD (reinterpret_cast<CUstream_st*>(2))

/// The host, where a call takes a device.
#define CU_DEVICE_CPU (-1)

namespace driver {

/// Whether the function reports unfinished work with CUDA_ERROR_NOT_READY, which is not an error.
constexpr bool is_query(std::string_view function) { return function.ends_with("Query"); }

/// A copy of one row, between any memories: each address tells what memory it is.
constexpr CUDA_MEMCPY3D linear_copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  return {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
          .srcDevice = from,
          .srcPitch = bytes,
          .srcHeight = 1,
          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
          .dstDevice = to,
          .dstPitch = bytes,
          .dstHeight = 1,
          .WidthInBytes = bytes,
          .Height = 1,
          .Depth = 1};
}

/// cuda.h's name for `status`, or null if it is not in the list.
const char* status_name(CUresult status);

/// Whether `status` says that a kernel did something wrong.
bool is_fault(CUresult status);

/// Whether all later calls in the context also return `status`: a fault, or an external failure.
bool is_sticky(CUresult status);

}  // namespace driver
}  // namespace cukiln
