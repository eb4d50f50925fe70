#include "runtime/stream/queue.hpp"

#include <chrono>

#include "runtime/graph/capture.hpp"

namespace cukiln::runtime {
namespace {

[[noreturn]] void refuse_hidden_work() {
  throw ArgumentError(
      "cannot wait for work that was queued on a stream before its capture began: wait for that "
      "Stream first, or do this after the capture");
}

}  // namespace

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

Queue::Queue(const Connection& owner, unsigned flags, std::uint64_t queue_id, int priority)
    : connection(owner), id(queue_id), is_borrowed(false) {
  const Connection::Current current(connection);
  if (priority == 0) {
    connection.cuStreamCreate(&native_, flags);
  } else {
    connection.cuStreamCreateWithPriority(&native_, flags, priority);
  }
}

Queue::Queue(const Connection& borrower, CUstream borrowed, std::uint64_t queue_id)
    : connection(borrower), id(queue_id), is_borrowed(true), native_(borrowed), is_lent_(true) {}

Queue::Queue(const Connection& owner, std::shared_ptr<Capture> into)
    : connection(owner), id(UINT64_MAX), is_borrowed(true), capture(std::move(into)) {}

Queue::~Queue() {
  if (is_borrowed) return;
  connection.quietly([&] { connection.cuStreamDestroy(native_); });
}

CUstream Queue::reach() const {
  if (capture) {
    throw ArgumentError(
        "a stream in a graph or a capture only records: it cannot be waited for, and is ordered "
        "only with its own forks");
  }
  if (native_ != CU_STREAM_PER_THREAD) return native_;
  // Another thread's per-thread stream has no handle, but the legacy stream synchronizes with it.
  const bool is_at_home = !has_left_its_thread_ && this_thread_number() == borrowing_thread_;
  return is_at_home ? native_ : CU_STREAM_LEGACY;
}

CUstream Queue::lent_native() const {
  const CUstream stream = reach();
  if (stream != native_) has_left_its_thread_ = true;
  uses_.fetch_add(1, std::memory_order_relaxed);
  last_user_.store(this_thread_number(), std::memory_order_relaxed);
  return stream;
}

CUstream Queue::lend() const {
  if (is_lent()) return reach() == native_ ? native_ : lent_native();
  const Connection::Current current(connection);
  if (connection.table.cuStreamQuery(native_) != CUDA_SUCCESS) ++uses_;
  last_user_ = this_thread_number();
  is_lent_ = true;
  return native_;
}

bool Queue::is_another_threads() const {
  if (is_this_threads() || capture) return false;
  return observe([&](CUstream stream) {
    return stream == native_ && stream != nullptr && stream != CU_STREAM_LEGACY;
  });
}

bool Queue::is_captured() const {
  if (!is_lent()) return false;
  CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
  const auto ask = [&](CUstream stream) {
    return connection.table.cuStreamIsCapturing(stream, &state);
  };
  CUresult status = observe(ask);
  // The driver infers the context from any stream but the default ones.
  if (status == CUDA_ERROR_INVALID_CONTEXT) {
    const Connection::Current current(connection);
    status = observe(ask);
  }
  if (status != CUDA_SUCCESS) return status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  if (state == CU_STREAM_CAPTURE_STATUS_NONE) return false;
  was_captured_ = true;
  return true;
}

const Queue& Queue::recorder_if_captured(Context& context) const {
  if (native_ == nullptr || reach() == CU_STREAM_LEGACY || !is_captured()) return *this;
  const std::lock_guard lock(mutex_);
  if (!recorder_)
    recorder_ = std::make_unique<const Queue>(connection, native_capture(context, native_));
  return *recorder_;
}

bool Queue::is_same_as(const Queue& other) const {
  const auto identity = [](const Queue& queue) {
    return std::tuple(&queue.connection, queue.capture.get(),
                      queue.native_ ? queue.native_ : CU_STREAM_LEGACY,
                      queue.native_ == CU_STREAM_PER_THREAD ? queue.borrowing_thread_ : 0);
  };
  return identity(*this) == identity(other);
}

void Queue::give_back(SharedQueue stand_in, bool is_lost) const {
  is_lost_ = is_lost;
  const std::lock_guard lock(mutex_);
  stand_in_ = std::move(stand_in);
}

std::unique_ptr<const NativeEvent> Queue::try_mark_end() const {
  if (!is_lent()) return std::make_unique<const NativeEvent>(*this);
  const std::uint64_t uses = uses_;
  if (!is_hidden()) {
    auto end = std::make_unique<const NativeEvent>(*this);
    // A capture may have begun just before the record, and may even have ended since.
    const CUresult status =
        is_captured() ? CUDA_ERROR_CAPTURED_EVENT : connection.table.cuEventQuery(end->native());
    if (status == CUDA_SUCCESS) note_finished(uses);
    if (status != CUDA_ERROR_CAPTURED_EVENT) return end;
  }
  // An event that was never recorded counts as reached.
  return has_unfinished_uses() ? nullptr : std::make_unique<const NativeEvent>(connection);
}

std::unique_ptr<const NativeEvent> Queue::mark_end() const {
  if (is_lost_ && has_unfinished_uses()) wait();
  auto end = try_mark_end();
  if (!end) refuse_hidden_work();
  return end;
}

bool Queue::is_idle() const {
  if (!is_lent()) return observe([&](CUstream stream) { return connection.cuStreamQuery(stream); });
  const std::uint64_t uses = uses_;
  const auto end = try_mark_end();
  if (!end) return false;
  // Even an idle stream may take a moment to reach a new event.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(20);
  while (std::chrono::steady_clock::now() < deadline && !end->is_reached()) {
  }
  if (!end->is_reached()) return false;
  note_finished(uses);
  return true;
}

void Queue::wait() const {
  const CUresult status = synchronize();
  if (status == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) refuse_hidden_work();
  connection.check(status, "wait for a stream");
}

CUresult Queue::synchronize() const {
  const driver::Table& table = connection.table;
  if (!is_lent()) return table.cuStreamSynchronize(reach());
  const std::uint64_t uses = uses_;
  CUresult status = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  try {
    // An event also stays valid if the stream's owner destroys the stream during the wait.
    if (const auto end = try_mark_end()) {
      status = table.cuEventSynchronize(end->native());
    } else if (is_lost_) {
      status = table.cuCtxSynchronize();
    }
  } catch (const DeviceError&) {
    status = observe(table.cuStreamSynchronize);
  }
  if (status == CUDA_SUCCESS) note_finished(uses);
  return status;
}

void Queue::follow(const NativeEvent& event) const {
  connection.cuStreamWaitEvent(native(), event.native(), 0);
}

}  // namespace cukiln::runtime
