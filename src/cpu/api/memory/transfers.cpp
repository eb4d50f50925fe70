// Copies and fills.

#include <vector>

#include "cpu/api/streams/capture.hpp"
#include "cpu/api/work.hpp"
#include "cpu/memory/transfer.hpp"
#include "cpu/texture/texels.hpp"

namespace cukiln::cpu {
namespace {

/// Uploads from pageable memory to a busy stream are staged up to this size; larger ones block.
constexpr std::size_t max_staged_bytes = 64 << 20;

/// Marks `area` as pageable if it is host memory that the device did not allocate.
Area area_anywhere(Area area) {
  area.is_pageable = area.begin < device_base && !is_allocated(area.begin, 1);
  return area;
}

/// The source or destination of a CUDA_MEMCPY3D.
struct Side {
  std::size_t x, y, z, level;
  CUmemorytype type;
  const void* host;
  Address device;
  CUarray array;
  std::size_t pitch, height;
};

bool fits(std::size_t first, std::size_t count, std::size_t limit) {
  return count <= limit && first <= limit - count;
}

Area area_of(const CUDA_MEMCPY3D& copy, Side side) {
  require(side.type >= CU_MEMORYTYPE_HOST && side.type <= CU_MEMORYTYPE_UNIFIED && side.level == 0);
  Address base =
      side.type == CU_MEMORYTYPE_HOST ? reinterpret_cast<Address>(side.host) : side.device;
  if (side.type == CU_MEMORYTYPE_ARRAY) {
    const auto array = object_of<Texels>(side.array, CUDA_ERROR_INVALID_VALUE);
    base = array->address;
    side.pitch = array->pitch;
    side.height = array->size[1];
    require(fits(side.x, copy.WidthInBytes, array->row_bytes()) &&
            fits(side.z, copy.Depth, array->size[2]));
  }
  // A pitch or a height of zero stands for the copy's own.
  require(base != 0 && (side.pitch == 0 || fits(side.x, copy.WidthInBytes, side.pitch)) &&
          (side.height == 0 || fits(side.y, copy.Height, side.height)));
  const std::size_t pitch = side.pitch != 0 ? side.pitch : copy.WidthInBytes;
  const std::size_t slice_pitch = pitch * (side.height != 0 ? side.height : copy.Height);
  return area_anywhere({base + side.z * slice_pitch + side.y * pitch + side.x, copy.WidthInBytes,
                        copy.Height, pitch, false, copy.Depth, slice_pitch});
}

TaskPointer valid_task(TaskPointer task) {
  require(task != nullptr);
  return task;
}

/// A copy with pageable memory blocks, since the caller may reuse that memory on return.
void start_copy(const BoundStream& bound, const PreparedCopy& copy) {
  bound.add(copy.task);
  if (!copy.is_pageable) return;
  // On a GPU, an upload may return once its source has been staged.
  copy.is_download ? copy.task->wait() : copy.task->wait_unseen();
  require_success(bound.context->status());
}

void copy_areas(const BoundStream& bound, const Area& to, const Area& from) {
  if (to.row_bytes == 0) return;
  const TaskPointer task = valid_task(copy_task(bound.context, to, from));
  if (is_capturing(bound))
    return capture(bound, driver::linear_copy(to.begin, from.begin, to.row_bytes));
  start_copy(bound, {task, to.is_pageable || from.is_pageable, to.is_pageable});
}

template <class T>
void fill_with(Address to, T value, std::size_t count, CUstream stream) {
  const BoundStream bound = BoundStream::of(stream);
  const CUDA_MEMSET_NODE_PARAMS fill{to, 0, value, sizeof(T), count, 1};
  const TaskPointer task = prepare_fill(bound.context, fill);
  is_capturing(bound) ? capture(bound, fill) : bound.add(task);
}

}  // namespace

void cuMemcpyDtoDAsync(Address to, Address from, std::size_t size, CUstream stream) {
  copy_areas(BoundStream::of(stream), {to, size}, {from, size});
}

void cuMemcpyPeerAsync(Address to, CUcontext target, Address from, CUcontext source,
                       std::size_t size, CUstream stream) {
  require(find_object<Context>(target) && find_object<Context>(source), CUDA_ERROR_INVALID_CONTEXT);
  cuMemcpyDtoDAsync(to, from, size, stream);
}

void cuMemcpyDtoHAsync(void* to, Address from, std::size_t size, CUstream stream) {
  copy_areas(BoundStream::of(stream), area_anywhere({reinterpret_cast<Address>(to), size}),
             {from, size});
}

void cuMemcpyHtoDAsync(Address to, const void* from, std::size_t size, CUstream stream) {
  const BoundStream bound = BoundStream::of(stream);
  Area source = area_anywhere({reinterpret_cast<Address>(from), size});
  if (!source.is_pageable || !from || size == 0 || size > max_staged_bytes || is_capturing(bound) ||
      bound.is_idle()) {
    return copy_areas(bound, {to, size}, source);
  }
  require(is_allocated(to, size));
  const auto* bytes = static_cast<const std::byte*>(from);
  const auto staged = std::make_shared<std::vector<std::byte>>(bytes, bytes + size);
  source.begin = reinterpret_cast<Address>(staged->data());
  bound.add(valid_task(copy_task(bound.context, {to, size}, source, staged)));
}

void cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  require(copy != nullptr);
  const BoundStream bound = BoundStream::of(stream);
  const PreparedCopy prepared = prepare_copy(bound.context, *copy);
  is_capturing(bound) ? capture(bound, *copy) : start_copy(bound, prepared);
}

void cuMemsetD8Async(Address to, unsigned char value, std::size_t count, CUstream stream) {
  fill_with(to, value, count, stream);
}

void cuMemsetD16Async(Address to, unsigned short value, std::size_t count, CUstream stream) {
  fill_with(to, value, count, stream);
}

void cuMemsetD32Async(Address to, unsigned value, std::size_t count, CUstream stream) {
  fill_with(to, value, count, stream);
}

PreparedCopy prepare_copy(std::shared_ptr<Context> context, const CUDA_MEMCPY3D& copy) {
  if (copy.WidthInBytes == 0 || copy.Height == 0 || copy.Depth == 0)
    return {std::make_shared<Task>()};
  const Area to =
      area_of(copy, {copy.dstXInBytes, copy.dstY, copy.dstZ, copy.dstLOD, copy.dstMemoryType,
                     copy.dstHost, copy.dstDevice, copy.dstArray, copy.dstPitch, copy.dstHeight});
  const Area from =
      area_of(copy, {copy.srcXInBytes, copy.srcY, copy.srcZ, copy.srcLOD, copy.srcMemoryType,
                     copy.srcHost, copy.srcDevice, copy.srcArray, copy.srcPitch, copy.srcHeight});
  return {valid_task(copy_task(std::move(context), to, from)), to.is_pageable || from.is_pageable,
          to.is_pageable};
}

TaskPointer prepare_fill(std::shared_ptr<Context> context, const CUDA_MEMSET_NODE_PARAMS& fill) {
  const unsigned width = fill.elementSize;
  require((width == 1 || width == 2 || width == 4) && fill.width <= max_buffer_bytes);
  if (fill.width == 0 || fill.height == 0) return std::make_shared<Task>();
  return valid_task(fill_task(std::move(context),
                              {fill.dst, fill.width * width, fill.height, fill.pitch}, fill.value,
                              width));
}

}  // namespace cukiln::cpu
