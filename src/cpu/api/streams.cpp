// Streams and events.

#include <mutex>
#include <system_error>
#include <thread>

#include "cpu/api/handles.hpp"

namespace cukiln::cpu {
namespace stream_api {
namespace {

class Event {
 public:
  Event(std::shared_ptr<Context> its_context, bool is_timed)
      : context(std::move(its_context)), has_timing(is_timed) {}

  /// The task that marks its place in a stream. Null until it is recorded.
  TaskPointer marker() const {
    const std::lock_guard lock(mutex_);
    return marker_;
  }
  void set_marker(TaskPointer marker) {
    const std::lock_guard lock(mutex_);
    marker_ = std::move(marker);
  }

  const std::shared_ptr<Context> context;
  const bool has_timing;

 private:
  mutable std::mutex mutex_;
  TaskPointer marker_;
};

Status readiness(const Context& context, bool is_ready) {
  require_success(context.status());
  return is_ready ? Status::success : Status::not_ready;
}

void create(driver::Stream* handle, unsigned flags) {
  require(flags <= driver::stream_non_blocking);
  const std::shared_ptr<Context> context = healthy_context();
  give_handle(handle, std::make_shared<Stream>(Stream{context, flags == 0}), context.get());
}

void destroy(driver::Stream handle) { take_object<Stream>(handle); }

Status query(driver::Stream handle) {
  const Queue queue = Queue::of(handle);
  return readiness(*queue.context, queue.is_idle());
}

Status synchronize(driver::Stream handle) {
  const Queue queue = Queue::of(handle);
  for (const TaskPointer& task : queue.context->backlog(queue.stream.get())) task->wait();
  return queue.context->status();
}

void wait_for_event(driver::Stream handle, driver::Event event, unsigned) {
  const Queue queue = Queue::of(handle);
  const auto wait = std::make_shared<Task>();
  wait->follow(object_of<Event>(event)->marker());
  queue.add(wait);
}

/// The function gets a thread of its own, since it may block for as long as it likes.
void call(driver::Stream handle, void (*function)(void*), void* data) {
  require(function != nullptr);
  const Queue queue = Queue::of(handle);
  queue.add(std::make_shared<Task>([=, context = queue.context](const TaskPointer& task) {
    if (context->is_stopped()) return true;
    try {
      std::thread([=] {
        function(data);
        task->finish();
      }).detach();
      return false;
    } catch (const std::system_error&) {
      function(data);
      return true;
    }
  }));
}

void create_event(driver::Event* handle, unsigned flags) {
  const std::shared_ptr<Context> context = healthy_context();
  give_handle(handle, std::make_shared<Event>(context, (flags & driver::event_disable_timing) == 0),
              context.get());
}

void destroy_event(driver::Event handle) { take_object<Event>(handle); }

void record(driver::Event handle, driver::Stream stream) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  const Queue queue = Queue::of(stream);
  require(queue.context == event->context, Status::invalid_handle);
  const auto marker = std::make_shared<Task>();
  queue.add(marker);
  event->set_marker(marker);
}

Status query_event(driver::Event handle) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  const TaskPointer marker = event->marker();
  return readiness(*event->context, !marker || marker->is_finished());
}

Status synchronize_event(driver::Event handle) {
  const std::shared_ptr<Event> event = object_of<Event>(handle);
  if (const TaskPointer marker = event->marker()) marker->wait();
  return event->context->status();
}

Status elapsed(float* milliseconds, driver::Event start_handle, driver::Event end_handle) {
  const std::shared_ptr<Event> start = object_of<Event>(start_handle);
  const std::shared_ptr<Event> end = object_of<Event>(end_handle);
  const TaskPointer first = start->marker();
  const TaskPointer second = end->marker();
  require(first && second && start->has_timing && end->has_timing, Status::invalid_handle);
  require_success(readiness(*end->context, first->is_finished() && second->is_finished()));
  out(milliseconds) =
      std::chrono::duration<float, std::milli>(second->finish_time() - first->finish_time())
          .count();
  return Status::success;
}

}  // namespace
}  // namespace stream_api

void add_stream_entries(driver::Table& table) {
  table.stream_create = entry<stream_api::create>;
  table.stream_destroy = entry<stream_api::destroy>;
  table.stream_query = entry<stream_api::query>;
  table.stream_synchronize = entry<stream_api::synchronize>;
  table.stream_wait_event = entry<stream_api::wait_for_event>;
  table.stream_call = entry<stream_api::call>;
  table.event_create = entry<stream_api::create_event>;
  table.event_destroy = entry<stream_api::destroy_event>;
  table.event_record = entry<stream_api::record>;
  table.event_query = entry<stream_api::query_event>;
  table.event_synchronize = entry<stream_api::synchronize_event>;
  table.event_elapsed = entry<stream_api::elapsed>;
}

}  // namespace cukiln::cpu
