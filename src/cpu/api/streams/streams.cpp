// Streams and events.

#include <algorithm>

#include "cpu/api/streams/event.hpp"
#include "cpu/api/work.hpp"

namespace cukiln::cpu {
namespace {

CUresult readiness(const Context& context, bool is_ready) {
  require_success(context.status());
  return is_ready ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

/// What the host waits for, or asks about.
TaskPointer end_of(const BoundStream& bound) {
  require_no_capture_of(bound);
  check_unsafe_call();
  return bound.context->end_of(bound.stream.get());
}

/// Likewise. Null if the event was never recorded in this process.
TaskPointer marker_of(const Event& event) {
  const Event::Record record = event.record();
  if (record.captured) refuse_captured_event(*record.captured);
  check_unsafe_call();
  return record.marker;
}

/// A task, not yet submitted, that finishes when the event's latest record has been reached.
TaskPointer wait_for(const Event& event, const TaskPointer& marker) {
  TaskPointer wait =
      event.shared ? await_shared(event.shared, event.context) : std::make_shared<Task>();
  wait->follow(marker);
  return wait;
}

}  // namespace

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

void cuStreamDestroy(CUstream handle) { take_object<Stream>(handle); }

CUresult cuStreamQuery(CUstream handle) {
  const BoundStream bound = BoundStream::of(handle);
  return readiness(*bound.context, end_of(bound)->query());
}

void cuStreamSynchronize(CUstream handle) {
  const BoundStream bound = BoundStream::of(handle);
  end_of(bound)->wait();
  require_success(bound.context->status());
}

void cuStreamWaitEvent(CUstream handle, CUevent event_handle, unsigned) {
  const BoundStream bound = BoundStream::of(handle);
  const std::shared_ptr<Event> event = object_of<Event>(event_handle);
  const Event::Record record = event->record();
  if (record.captured) return join_capture(bound, *record.captured);
  if (!record.marker && !event->shared) return;
  require_no_capture_of(bound, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
  bound.add(wait_for(*event, record.marker));
  if (event->context == bound.context) return;
  // Otherwise this context would go on with results that were never written.
  bound.add(
      std::make_shared<Task>([own = bound.context, other = event->context](const TaskPointer&) {
        if (const Fault* fault = other->fault()) own->poison(*fault);
        return true;
      }));
}

void cuLaunchHostFunc(CUstream handle, void (*function)(void*), void* data) {
  require(function != nullptr);
  const BoundStream bound = BoundStream::of(handle);
  const CUDA_HOST_NODE_PARAMS call{function, data};
  if (is_capturing(bound)) return capture(bound, call);
  bound.add(prepare_call(bound.context, call));
}

TaskPointer prepare_call(std::shared_ptr<Context> context, const CUDA_HOST_NODE_PARAMS& call) {
  return blocking_task([call, context = std::move(context)](const Task& task) {
    if (context->is_stopped()) return;
    task.show_to_host();
    call.fn(call.userData);
  });
}

void cuEventCreate(CUevent* handle, unsigned flags) {
  const bool is_timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
  const bool is_shared = (flags & CU_EVENT_INTERPROCESS) != 0;
  require(!is_timed || !is_shared);
  const std::shared_ptr<Context> context = healthy_context();
  give_handle(handle,
              std::make_shared<Event>(context, is_timed, is_shared ? make_shared_event() : nullptr),
              context.get());
}

void cuEventDestroy(CUevent handle) { take_object<Event>(handle); }

void cuEventRecord(CUevent handle, CUstream stream) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  const BoundStream bound = BoundStream::of(stream);
  require(bound.context == event->context, CUDA_ERROR_INVALID_HANDLE);
  if (std::optional<CapturePoint> point = capture_point(bound)) {
    return event->set_record({.captured = std::move(point)});
  }
  const auto marker =
      event->shared ? record_shared(event->shared, bound.context) : std::make_shared<Task>();
  bound.add(marker);
  event->set_record({marker});
}

CUresult cuEventQuery(CUevent handle) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  const TaskPointer marker = marker_of(*event);
  return readiness(*event->context,
                   (!event->shared || is_reached(*event->shared, *event->context)) &&
                       (!marker || marker->query()));
}

void cuEventSynchronize(CUevent handle) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  const TaskPointer wait = wait_for(*event, marker_of(*event));
  wait->submit();
  wait->wait();
  require_success(event->context->status());
}

void cuEventElapsedTime(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  const std::shared_ptr<Event> start = object_of<Event>(start_handle);
  const std::shared_ptr<Event> end = object_of<Event>(end_handle);
  const TaskPointer first = marker_of(*start);
  const TaskPointer second = marker_of(*end);
  require(first && second && start->has_timing && end->has_timing, CUDA_ERROR_INVALID_HANDLE);
  require_success(readiness(*end->context, first->query() && second->query()));
  out(milliseconds) =
      std::chrono::duration<float, std::milli>(second->finish_time() - first->finish_time())
          .count();
}

}  // namespace cukiln::cpu
