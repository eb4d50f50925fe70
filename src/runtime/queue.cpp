#include "runtime/queue.hpp"

namespace cukiln::runtime {

Marker::Marker(const Queue& queue) : connection_(queue.connection) {
  const driver::Table& table = connection_.table;
  const Status status = queue.observe([&](driver::Stream stream) {
    Status result = table.event_create(&native_, driver::event_disable_timing);
    if (result != Status::success) return result;
    result = table.event_record(native_, stream);
    if (result != Status::success) table.event_destroy(native_);
    return result;
  });
  connection_.check(status, "record an event");
}

Marker::~Marker() {
  connection_.quietly([&] { connection_.table.event_destroy(native_); });
}

bool Marker::is_reached() const {
  return connection_.is_ready(connection_.table.event_query(native_), "poll an event");
}

Queue::Queue(const Connection& owner, unsigned flags, std::uint64_t queue_id)
    : connection(owner), id(queue_id), is_borrowed(false) {
  const Connection::Current current(connection);
  connection.check(connection.table.stream_create(&native_, flags), "create a stream");
}

Queue::Queue(const Connection& borrower, driver::Stream borrowed, std::uint64_t queue_id)
    : connection(borrower), id(queue_id), is_borrowed(true), native_(borrowed) {}

Queue::Queue(const Connection& owner, std::shared_ptr<Recording> into)
    : connection(owner), id(UINT64_MAX), is_borrowed(true), recording(std::move(into)) {}

Queue::~Queue() {
  if (is_borrowed) return;
  connection.quietly(
      [&] { connection.check(connection.table.stream_destroy(native_), "destroy a stream"); });
}

driver::Stream Queue::reach() const {
  if (recording) {
    throw ArgumentError(
        "a graph's stream only records launches, lambdas, fills and copies: it cannot be waited "
        "for, ordered or lent");
  }
  if (native_ != driver::per_thread_stream()) return native_;
  // No handle names another thread's stream, but the legacy stream takes turns with it.
  const bool is_at_home = !has_left_its_thread_ && this_thread_number() == borrowing_thread_;
  return is_at_home ? native_ : driver::legacy_stream();
}

driver::Stream Queue::borrowed_native() const {
  const driver::Stream stream = reach();
  if (stream != native_) has_left_its_thread_ = true;
  return stream;
}

void Queue::give_back(SharedQueue stand_in) const {
  const std::lock_guard lock(mutex_);
  stand_in_ = std::move(stand_in);
}

bool Queue::is_idle() const {
  return connection.is_ready(observe(connection.table.stream_query), "poll a stream");
}

Status Queue::synchronize() const {
  const driver::Table& table = connection.table;
  if (!is_borrowed) return table.stream_synchronize(native_);
  // The lender may destroy the stream during the wait, which an event outlasts.
  try {
    return table.event_synchronize(Marker(*this).native());
  } catch (const DeviceError&) {
    return observe(table.stream_synchronize);
  }
}

void Queue::follow(const Marker& marker) const {
  connection.check(connection.table.stream_wait_event(native(), marker.native(), 0),
                   "order one stream after another");
}

}  // namespace cukiln::runtime
