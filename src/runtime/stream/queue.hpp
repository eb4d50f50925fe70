#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "runtime/device/connection.hpp"

namespace cukiln::runtime {

class Queue;
class Capture;
class Context;
using SharedQueue = std::shared_ptr<const Queue>;

/// A native event. Its calls need the context to be current.
class NativeEvent {
 public:
  explicit NativeEvent(const Connection& connection, unsigned flags = CU_EVENT_DISABLE_TIMING);
  /// Recorded at the end of what `queue` holds now.
  explicit NativeEvent(const Queue& queue, unsigned flags = CU_EVENT_DISABLE_TIMING);
  /// Takes over an event that was made in another way.
  NativeEvent(const Connection& connection, CUevent made)
      : connection_(connection), native_(made) {}
  NativeEvent(const NativeEvent&) = delete;
  NativeEvent& operator=(const NativeEvent&) = delete;
  ~NativeEvent();

  CUevent native() const { return native_; }
  bool is_reached() const { return connection_.cuEventQuery(native_); }

 private:
  const Connection& connection_;
  CUevent native_ = nullptr;
};

/// A native stream, destroyed with this object unless it is borrowed; or a graph's capture.
///
/// Other code may capture a stream that it lent or was lent, and then a poll or a wait would
/// invalidate that capture. Such a stream is observed only through events. The driver
/// crashes if one is recorded just as another thread begins or ends a capture, so those that are
/// not needed are left out.
class Queue {
 public:
  /// Creates a stream. Id 0 marks the runtime's internal streams, which buffers do not track.
  Queue(const Connection& owner, unsigned flags, std::uint64_t queue_id, int priority = 0);
  Queue(const Connection& borrower, CUstream borrowed, std::uint64_t queue_id);
  Queue(const Connection& owner, std::shared_ptr<Capture> into);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  const Connection& connection;
  const std::uint64_t id;
  const bool is_borrowed;
  const std::shared_ptr<Capture> capture;  ///< If set, work goes there and is not run.

  /// The stream to enqueue on; the caller must hold the Stream. Throws ArgumentError for a capture.
  CUstream native() const { return is_lent() || capture ? lent_native() : native_; }

  /// Whether other code has its handle.
  bool is_lent() const { return is_lent_.load(std::memory_order_relaxed); }
  /// The handle, for other code. Call it through the registry.
  CUstream lend() const;
  /// Whether other code is capturing it, or a stream that it implicitly waits for.
  bool is_captured() const;
  /// Whether its handle does not lead to the work that cukiln has queued.
  bool is_hidden() const { return is_lost_ || is_captured(); }
  /// This queue, or while it is captured one that records into that capture.
  const Queue& recorder_if_captured(Context& context) const;
  /// Whether only this thread can be expected to begin a capture of it.
  bool is_this_threads() const { return !is_lent() || last_user_ == this_thread_number(); }

  /// Whether another thread may begin a capture of it at any moment.
  bool is_another_threads() const;
  /// Whether that thread is known to capture it, and it holds none of cukiln's work.
  bool is_left_alone() const {
    return was_captured_ && !has_unfinished_uses() && is_another_threads();
  }

  /// Returns `call(stream)` for a stream ordered after all work queued so far. The caller need not
  /// hold the Stream. `call` must not block, since a borrowed stream cannot be returned to its
  /// owner meanwhile.
  template <class Call>
  auto observe(Call call) const {
    if (!is_borrowed) return call(native_);
    const std::lock_guard lock(mutex_);
    return call(stand_in_ ? stand_in_->native_ : reach());
  }

  /// Whether both refer to the same native stream or capture.
  bool is_same_as(const Queue& other) const;

  /// Stops using a caller-owned stream. From now on `observe` uses `stand_in` instead. If that does
  /// not follow all the stream's work, `is_lost` makes a wait for it one for the whole context.
  void give_back(SharedQueue stand_in, bool is_lost = false) const;

  /// How often cukiln has queued work on it since it was lent.
  std::uint64_t uses() const { return uses_; }
  /// Notes that the first `uses` have finished.
  void note_finished(std::uint64_t uses) const { finished_uses_ = uses; }

  // These need the context to be current, but not the Stream to be held.
  /// An event after its work. Null if a capture hides work that cukiln queued before it began.
  std::unique_ptr<const NativeEvent> try_mark_end() const;
  /// Likewise, but throws ArgumentError in place of null.
  std::unique_ptr<const NativeEvent> mark_end() const;
  bool is_idle() const;
  void wait() const;
  CUresult synchronize() const;
  /// Makes this queue wait for `event`.
  void follow(const NativeEvent& event) const;

 private:
  CUstream lent_native() const;
  bool has_unfinished_uses() const { return uses_ > finished_uses_; }
  /// The borrowed handle, or the legacy stream in place of another thread's per-thread stream.
  CUstream reach() const;

  CUstream native_ = nullptr;
  const std::uint64_t borrowing_thread_ = this_thread_number();
  /// Whether this is a per-thread stream on which another thread has queued work.
  mutable std::atomic<bool> has_left_its_thread_ = false;
  mutable std::mutex mutex_;
  mutable SharedQueue stand_in_;
  mutable std::atomic<bool> is_lost_ = false;

  mutable std::atomic<bool> is_lent_ = false;
  mutable std::atomic<std::uint64_t> uses_ = 0;
  mutable std::atomic<std::uint64_t> finished_uses_ = 0;
  mutable std::atomic<std::uint64_t> last_user_ = this_thread_number();
  mutable std::atomic<bool> was_captured_ = false;
  mutable std::unique_ptr<const Queue> recorder_;
};

}  // namespace cukiln::runtime
