// Streams: their making, and the host's waits for them.

#include <algorithm>

#include "cpu/api/streams/capture.hpp"

namespace cukiln::cpu {
namespace {

/// What the host waits for, or asks about.
TaskPointer end_of(const BoundStream& bound) {
  require_no_capture_of(bound);
  check_unsafe_call();
  return bound.context->end_of(bound.stream.get());
}

}  // namespace

void cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  healthy_context();
  if (least) *least = 0;
  if (greatest) *greatest = most_urgent_priority;
}

void cuStreamCreateWithPriority(CUstream* handle, unsigned flags, int priority) {
  require(flags <= CU_STREAM_NON_BLOCKING);
  const auto stream = std::make_shared<Stream>();
  stream->context = healthy_context();
  stream->is_blocking = flags == 0;
  stream->priority = std::clamp(priority, most_urgent_priority, 0);
  give_handle(handle, stream, stream->context.get());
}

void cuStreamCreate(CUstream* handle, unsigned flags) {
  cuStreamCreateWithPriority(handle, flags, 0);
}

void cuStreamGetPriority(CUstream handle, int* priority) {
  const BoundStream bound = BoundStream::of(handle);
  out(priority) = bound.stream ? bound.stream->priority.load() : 0;
}

void cuStreamGetFlags(CUstream handle, unsigned* flags) {
  const BoundStream bound = BoundStream::of(handle);
  out(flags) = bound.stream && !bound.stream->is_blocking ? CU_STREAM_NON_BLOCKING : 0;
}

void cuStreamGetId(CUstream handle, unsigned long long* id) {
  const BoundStream bound = BoundStream::of(handle);
  out(id) = bound.context->id_of(bound.stream.get());
}

void cuStreamGetCtx(CUstream handle, CUcontext* context) {
  out(context) = BoundStream::of(handle).context->handle;
}

void cuStreamGetDevice(CUstream handle, CUdevice* device) {
  out(device) = BoundStream::of(handle).context->device;
}

void cuStreamDestroy(CUstream handle) {
  const std::shared_ptr<Stream> stream = take_object<Stream>(handle);
  abandon_capture_from(*stream);
  stream->context->set_attributes(stream.get(), {});
}

CUresult cuStreamQuery(CUstream handle) {
  const BoundStream bound = BoundStream::of(handle);
  const bool is_idle = end_of(bound)->query();
  require_success(bound.context->status());
  return is_idle ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

void cuStreamSynchronize(CUstream handle) {
  const BoundStream bound = BoundStream::of(handle);
  end_of(bound)->wait();
  require_success(bound.context->status());
}

}  // namespace cukiln::cpu
