// The many forms of a fill.

#include "cpu/api/memory/areas.hpp"
#include "cpu/api/memory/misuse.hpp"
#include "cpu/api/streams/capture.hpp"
#include "cpu/api/work.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

template <class T>
CUDA_MEMSET_NODE_PARAMS describe_fill(Address to, std::size_t pitch, T value, std::size_t width,
                                      std::size_t height) {
  return {to, pitch, value, sizeof(T), width, height};
}

void fill_in(CUstream stream, const CUDA_MEMSET_NODE_PARAMS& fill) {
  const BoundStream bound = BoundStream::of(stream);
  const TaskPointer task = prepare_fill(bound.context, fill);
  is_capturing(bound) ? capture(bound, fill) : bound.add(task);
}

/// Even a synchronous fill makes the host wait only if the host can see the memory.
void fill_now(const CUDA_MEMSET_NODE_PARAMS& fill) {
  const BoundStream bound = BoundStream::of(nullptr);
  const TaskPointer task = prepare_fill(bound.context, fill);
  require_no_capture_of(bound);
  bound.add(task);
  if (!is_on_host({fill.dst})) return;
  task->wait();
  require_success(bound.context->status());
}

}  // namespace

TaskPointer prepare_fill(std::shared_ptr<Context> context, const CUDA_MEMSET_NODE_PARAMS& fill) {
  const unsigned width = fill.elementSize;
  require(width == 1 || width == 2 || width == 4);
  if (fill.width == 0 || fill.height == 0) return std::make_shared<Task>();
  const Area area{fill.dst, std::min(fill.width, SIZE_MAX / width) * width, fill.height,
                  fill.pitch};
  require_valid(area, "destination");
  TaskPointer task = fill_task(std::move(context), area, fill.value, width);
  if (!task || (fill.height > 1 && fill.pitch % width != 0))
    refuse_misuse(formatted("the destination's rows are not aligned to {} bytes", width));
  return task;
}

#define CUKILN_FILLS(bits, T)                                                              \
  void cuMemsetD##bits(Address to, T value, std::size_t count) {                           \
    fill_now(describe_fill(to, 0, value, count, 1));                                       \
  }                                                                                        \
  void cuMemsetD##bits##Async(Address to, T value, std::size_t count, CUstream stream) {   \
    fill_in(stream, describe_fill(to, 0, value, count, 1));                                \
  }                                                                                        \
  void cuMemsetD2D##bits(Address to, std::size_t pitch, T value, std::size_t width,        \
                         std::size_t height) {                                             \
    fill_now(describe_fill(to, pitch, value, width, height));                              \
  }                                                                                        \
  void cuMemsetD2D##bits##Async(Address to, std::size_t pitch, T value, std::size_t width, \
                                std::size_t height, CUstream stream) {                     \
    fill_in(stream, describe_fill(to, pitch, value, width, height));                       \
  }
CUKILN_FILLS(8, unsigned char)
CUKILN_FILLS(16, unsigned short)
CUKILN_FILLS(32, unsigned)
#undef CUKILN_FILLS

}  // namespace cukiln::cpu
