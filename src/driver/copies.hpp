// Builds and takes apart the driver's descriptions of copies, one end at a time.
#pragma once

#include "driver/api.hpp"

namespace cukiln::driver {

/// The source or the destination of a copy. A pitch or a height of zero stands for the copy's own.
struct CopyEnd {
  CUmemorytype type = CU_MEMORYTYPE_UNIFIED;
  CUdeviceptr address = 0;  ///< Also for host memory.
  std::size_t pitch = 0, height = 0;
  CUarray array = nullptr;
  CUoffset3D offset{};  ///< In bytes, rows and slices.

  static CopyEnd on_host(const void* pointer) {
    return {CU_MEMORYTYPE_HOST, reinterpret_cast<CUdeviceptr>(pointer)};
  }
  static CopyEnd on_device(CUdeviceptr pointer) { return {CU_MEMORYTYPE_DEVICE, pointer}; }
  static CopyEnd anywhere(CUdeviceptr pointer) { return {CU_MEMORYTYPE_UNIFIED, pointer}; }
  static CopyEnd in_array(CUarray handle, const CUoffset3D& first) {
    return {.type = CU_MEMORYTYPE_ARRAY, .array = handle, .offset = first};
  }
};

// The fields of the two ends differ only in their prefix. A CUDA_MEMCPY2D has no slices.
#define CUKILN_COPY_END(name, end)                                                                \
  CopyEnd name##_of(const auto& copy) {                                                           \
    CopyEnd side{copy.end##MemoryType, copy.end##Device,                                          \
                 copy.end##Pitch,      0,                                                         \
                 copy.end##Array,      {copy.end##XInBytes, copy.end##Y}};                        \
    if (side.type == CU_MEMORYTYPE_HOST) side.address = CopyEnd::on_host(copy.end##Host).address; \
    if constexpr (requires { copy.Depth; }) {                                                     \
      side.height = copy.end##Height;                                                             \
      side.offset.z = copy.end##Z;                                                                \
    }                                                                                             \
    return side;                                                                                  \
  }                                                                                               \
  void set_##name(auto& copy, const CopyEnd& side) {                                              \
    copy.end##MemoryType = side.type;                                                             \
    if (side.type == CU_MEMORYTYPE_HOST) copy.end##Host = reinterpret_cast<void*>(side.address);  \
    if (side.type != CU_MEMORYTYPE_HOST) copy.end##Device = side.address;                         \
    copy.end##Pitch = side.pitch;                                                                 \
    copy.end##Height = side.height;                                                               \
    copy.end##Array = side.array;                                                                 \
    copy.end##XInBytes = side.offset.x;                                                           \
    copy.end##Y = side.offset.y;                                                                  \
    copy.end##Z = side.offset.z;                                                                  \
  }
CUKILN_COPY_END(source, src)
CUKILN_COPY_END(destination, dst)
#undef CUKILN_COPY_END

/// The width of `extent` is in bytes.
inline CUDA_MEMCPY3D describe_copy(const CopyEnd& to, const CopyEnd& from,
                                   const CUextent3D& extent) {
  CUDA_MEMCPY3D copy{.srcMemoryType = from.type,
                     .dstMemoryType = to.type,
                     .WidthInBytes = extent.width,
                     .Height = extent.height,
                     .Depth = extent.depth};
  set_destination(copy, to);
  set_source(copy, from);
  return copy;
}

inline CUDA_MEMCPY3D describe_copy(const CopyEnd& to, const CopyEnd& from, std::size_t bytes) {
  return describe_copy(to, from, {bytes, 1, 1});
}

}  // namespace cukiln::driver
