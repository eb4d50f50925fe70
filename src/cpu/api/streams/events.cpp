// Events.

#include "cpu/api/streams/event.hpp"

namespace cukiln::cpu {
namespace {

/// What the host waits for, or asks about. Null if the event was never recorded in this process.
TaskPointer marker_of(const Event& event) {
  const Event::Record record = event.record();
  if (record.captured) refuse_captured_event(*record.captured);
  check_unsafe_call();
  return record.marker;
}

/// A capture makes a node of an external record or wait, and only an edge of any other.
bool is_external(const BoundStream& bound, unsigned flags) {
  static_assert(CU_EVENT_RECORD_EXTERNAL == CU_EVENT_WAIT_EXTERNAL);
  require(flags <= CU_EVENT_RECORD_EXTERNAL);
  require(flags == 0 || is_capturing(bound), CUDA_ERROR_ILLEGAL_STATE);
  return flags != 0;
}

}  // namespace

TaskPointer Event::make_marker() const {
  return shared ? record_shared(shared, context) : std::make_shared<Task>();
}

TaskPointer Event::make_wait(const TaskPointer& marker) const {
  TaskPointer wait = shared ? await_shared(shared, context) : std::make_shared<Task>();
  wait->follow(marker);
  return wait;
}

void cuEventCreate(CUevent* handle, unsigned flags) {
  const bool is_timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
  const bool is_shared = (flags & CU_EVENT_INTERPROCESS) != 0;
  require(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS) &&
          (!is_timed || !is_shared));
  const std::shared_ptr<Context> context = healthy_context();
  give_handle(handle,
              std::make_shared<Event>(context, is_timed, is_shared ? make_shared_event() : nullptr),
              context.get());
}

void cuEventDestroy(CUevent handle) { take_object<Event>(handle); }

void cuEventRecordWithFlags(CUevent handle, CUstream stream, unsigned flags) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  const BoundStream bound = BoundStream::of(stream);
  require(bound.context == event->context, CUDA_ERROR_INVALID_HANDLE);
  if (is_external(bound, flags)) return capture(bound, RecordWork{handle, event});
  if (std::optional<CapturePoint> point = capture_point(bound)) {
    return event->set_record({.captured = std::move(point)});
  }
  const TaskPointer marker = event->make_marker();
  bound.add(marker);
  event->set_record({marker});
}

void cuEventRecord(CUevent handle, CUstream stream) { cuEventRecordWithFlags(handle, stream, 0); }

void cuStreamWaitEvent(CUstream handle, CUevent event_handle, unsigned flags) {
  const BoundStream bound = BoundStream::of(handle);
  const std::shared_ptr<Event> event = object_of<Event>(event_handle);
  if (is_external(bound, flags)) return capture(bound, WaitWork{event_handle, event});
  const Event::Record record = event->record();
  if (record.captured) return join_capture(bound, *record.captured);
  if (!record.marker && !event->shared) return;
  require_no_capture_of(bound, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
  bound.add(event->make_wait(record.marker));
  if (event->context == bound.context) return;
  // Otherwise this context would go on with results that were never written.
  bound.add(
      std::make_shared<Task>([own = bound.context, other = event->context](const TaskPointer&) {
        if (const Fault* fault = other->fault()) own->poison(*fault);
        return true;
      }));
}

CUresult cuEventQuery(CUevent handle) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  const TaskPointer marker = marker_of(*event);
  const bool is_done = (!event->shared || is_reached(*event->shared, *event->context)) &&
                       (!marker || marker->query());
  require_success(event->context->status());
  return is_done ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

void cuEventSynchronize(CUevent handle) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  const TaskPointer wait = event->make_wait(marker_of(*event));
  wait->submit();
  wait->wait();
  require_success(event->context->status());
}

void cuEventElapsedTime(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  require(milliseconds != nullptr);
  const std::shared_ptr<Event> start = object_of<Event>(start_handle);
  const std::shared_ptr<Event> end = object_of<Event>(end_handle);
  const TaskPointer first = marker_of(*start);
  const TaskPointer second = marker_of(*end);
  require(first && second && start->has_timing && end->has_timing, CUDA_ERROR_INVALID_HANDLE);
  const bool is_done = first->query() && second->query();
  require_success(end->context->status());
  require(is_done, CUDA_ERROR_NOT_READY);
  *milliseconds =
      std::chrono::duration<float, std::milli>(second->finish_time() - first->finish_time())
          .count();
}

void cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  cuEventElapsedTime(milliseconds, start, end);
}

}  // namespace cukiln::cpu
