#include "runtime/stream/queue.hpp"

namespace cukiln::runtime {

NativeEvent::NativeEvent(const Connection& connection, unsigned flags) : connection_(connection) {
  connection.cuEventCreate(&native_, flags);
}

NativeEvent::NativeEvent(const Queue& queue, unsigned flags)
    : NativeEvent(queue.connection, flags) {
  queue.observe([&](CUstream stream) { connection_.cuEventRecord(native_, stream); });
}

NativeEvent::~NativeEvent() {
  connection_.quietly([&] { connection_.cuEventDestroy(native_); });
}

Queue::Queue(const Connection& owner, unsigned flags, std::uint64_t queue_id)
    : connection(owner), id(queue_id), is_borrowed(false) {
  const Connection::Current current(connection);
  connection.cuStreamCreate(&native_, flags);
}

Queue::Queue(const Connection& borrower, CUstream borrowed, std::uint64_t queue_id)
    : connection(borrower), id(queue_id), is_borrowed(true), native_(borrowed) {}

Queue::Queue(const Connection& owner, std::shared_ptr<Capture> into)
    : connection(owner), id(UINT64_MAX), is_borrowed(true), capture(std::move(into)) {}

Queue::~Queue() {
  if (is_borrowed) return;
  connection.quietly([&] { connection.cuStreamDestroy(native_); });
}

CUstream Queue::reach() const {
  if (capture) {
    throw ArgumentError(
        "a graph's stream only records launches, lambdas, fills and copies: it cannot be waited "
        "for, ordered or lent");
  }
  if (native_ != CU_STREAM_PER_THREAD) return native_;
  // Another thread's per-thread stream has no handle, but the legacy stream synchronizes with it.
  const bool is_at_home = !has_left_its_thread_ && this_thread_number() == borrowing_thread_;
  return is_at_home ? native_ : CU_STREAM_LEGACY;
}

CUstream Queue::borrowed_native() const {
  const CUstream stream = reach();
  if (stream != native_) has_left_its_thread_ = true;
  return stream;
}

bool Queue::is_same_as(const Queue& other) const {
  const auto identity = [](const Queue& queue) {
    return std::tuple(&queue.connection, queue.capture.get(),
                      queue.native_ ? queue.native_ : CU_STREAM_LEGACY,
                      queue.native_ == CU_STREAM_PER_THREAD ? queue.borrowing_thread_ : 0);
  };
  return identity(*this) == identity(other);
}

void Queue::give_back(SharedQueue stand_in) const {
  const std::lock_guard lock(mutex_);
  stand_in_ = std::move(stand_in);
}

bool Queue::is_idle() const {
  return observe([&](CUstream stream) { return connection.cuStreamQuery(stream); });
}

CUresult Queue::synchronize() const {
  const driver::Table& table = connection.table;
  if (!is_borrowed) return table.cuStreamSynchronize(native_);
  // Waits on an event, since the stream's owner may destroy the stream during the wait.
  try {
    return table.cuEventSynchronize(NativeEvent(*this).native());
  } catch (const DeviceError&) {
    return observe(table.cuStreamSynchronize);
  }
}

void Queue::follow(const NativeEvent& event) const {
  connection.cuStreamWaitEvent(native(), event.native(), 0);
}

}  // namespace cukiln::runtime
