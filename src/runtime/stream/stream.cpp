#include <cukiln/stream.hpp>

#include "runtime/device/context.hpp"

namespace cukiln {

struct runtime::EventState {
  EventState(Context& owner, const Queue& queue)
      : context(owner.shared_from_this()), event(queue, 0) {}

  const std::shared_ptr<Context> context;
  const NativeEvent event;
};

using runtime::Context;
using runtime::state_of;

bool Event::is_done() const {
  const Context& context = *state_of(*this).context;
  const Context::Current current(context);
  return context.cuEventQuery(native());
}

void Event::wait() const {
  Context& context = *state_of(*this).context;
  const Context::Current current(context);
  context.cuEventSynchronize(native());
  context.deferred_releases.poll();
}

double Event::seconds_since(const Event& start) const {
  const Context& context = *state_of(*this).context;
  if (state_of(start).context.get() != &context) {
    throw ArgumentError("the time between events of two Devices cannot be measured");
  }
  const Context::Current current(context);
  start.wait();
  wait();
  float milliseconds = 0;
  context.cuEventElapsedTime(&milliseconds, start.native(), native());
  return milliseconds / 1e3;
}

CUevent_st* Event::native() const { return state_of(*this).event.native(); }

Stream::Stream(const Device& device)
    : state_(std::make_shared<const runtime::StreamLease>(
          detail::Access::state(device), state_of(device).streams.create(CU_STREAM_NON_BLOCKING))) {
}

Stream Stream::borrow(const Device& device, CUstream_st* native) {
  return Stream(std::make_shared<const runtime::StreamLease>(
      detail::Access::state(device), state_of(device).streams.borrow(native)));
}

bool Stream::is_done() const {
  const Context::Current current(*state_of(*this).context);
  return state_->queue->is_idle();
}

void Stream::wait() const {
  const Context::Current current(*state_of(*this).context);
  state_->queue->wait();
  state_->context->deferred_releases.poll();
}

Event runtime::record_event(Context& context, const Queue& queue) {
  const Context::Current current(context);
  return detail::Access::make<Event>(std::make_shared<const EventState>(context, queue));
}

Event Stream::record() const {
  const runtime::StreamLease& lease = state_of(*this);
  return runtime::record_event(*lease.context, *lease.queue);
}

void Stream::after(const Event& event) const {
  const Context& context = *state_of(*this).context;
  if (!state_of(event).context->shares_driver(context)) {
    throw ArgumentError(
        "a GPU's stream and the CPU device's cannot be ordered: wait for the event");
  }
  const Context::Current current(context);
  context.cuStreamWaitEvent(native(), event.native(), 0);
}

void Stream::after(const Stream& other) const { after(other.record()); }

Device Stream::device() const { return detail::Access::make<Device>(state_of(*this).context); }

bool Stream::operator==(const Stream& other) const {
  return state_ && other.state_ ? state_->queue->is_same_as(*other.state_->queue)
                                : state_ == other.state_;
}

CUstream_st* Stream::native() const { return state_of(*this).queue->native(); }

}  // namespace cukiln
