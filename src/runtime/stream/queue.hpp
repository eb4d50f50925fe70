#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "runtime/device/connection.hpp"

namespace cukiln::runtime {

class Queue;
class Capture;
using SharedQueue = std::shared_ptr<const Queue>;

/// A native event. Its calls need the context to be current.
class NativeEvent {
 public:
  explicit NativeEvent(const Connection& connection, unsigned flags = CU_EVENT_DISABLE_TIMING);
  /// Recorded at the end of what `queue` holds now.
  explicit NativeEvent(const Queue& queue, unsigned flags = CU_EVENT_DISABLE_TIMING);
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
class Queue {
 public:
  /// Creates a stream. Id 0 marks the runtime's internal streams, which buffers do not track.
  Queue(const Connection& owner, unsigned flags, std::uint64_t queue_id);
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
  CUstream native() const { return is_borrowed ? borrowed_native() : native_; }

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

  /// Stops using a caller-owned stream. From now on `observe` uses `stand_in` instead.
  void give_back(SharedQueue stand_in) const;

  // These need the context to be current, but not the Stream to be held.
  bool is_idle() const;
  void wait() const { connection.check(synchronize(), "wait for a stream"); }
  CUresult synchronize() const;
  /// Makes this queue wait for `event`, or for all work now queued on `other`.
  void follow(const NativeEvent& event) const;
  void follow(const Queue& other) const { follow(NativeEvent(other)); }

 private:
  CUstream borrowed_native() const;
  /// The borrowed handle, or the legacy stream in place of another thread's per-thread stream.
  CUstream reach() const;

  CUstream native_ = nullptr;
  const std::uint64_t borrowing_thread_ = this_thread_number();
  /// Whether this is a per-thread stream on which another thread has queued work.
  mutable std::atomic<bool> has_left_its_thread_ = false;
  mutable std::mutex mutex_;
  mutable SharedQueue stand_in_;
};

}  // namespace cukiln::runtime
