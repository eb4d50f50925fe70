#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "runtime/stream/queue.hpp"

namespace cukiln::runtime {

class StreamRegistry;

/// The streams that a buffer or a module was used on.
class Usage {
 public:
  /// Records a use on `queue`. Costs two loads for the first two streams, and never a driver call.
  void note(const Queue& queue, const StreamRegistry& streams) {
    if (first_[0].load(std::memory_order_relaxed) == queue.id ||
        first_[1].load(std::memory_order_relaxed) == queue.id) {
      return;
    }
    note_new(queue, streams);
  }

  void note_everywhere() { is_everywhere_.store(true, std::memory_order_relaxed); }
  bool is_everywhere() const { return is_everywhere_.load(std::memory_order_relaxed); }

  /// The recorded streams that may still have work.
  std::vector<SharedQueue> queues(const StreamRegistry& streams) const;

  std::weak_ptr<const void> owner;  ///< What a graph that records a use must keep alive.
  Usage* underlying = nullptr;      ///< Also records each use, as a texture's memory does.

 private:
  void note_new(const Queue& queue, const StreamRegistry& streams);

  std::array<std::atomic<std::uint64_t>, 2> first_{};
  std::atomic<bool> is_everywhere_ = false;
  mutable std::mutex mutex_;
  mutable std::set<std::uint64_t> more_;
  std::size_t sweep_at_ = 0;
};

/// A context's known streams. A stream that the user has dropped stays registered until its work is
/// done, so an unregistered stream has no pending work.
class StreamRegistry {
 public:
  explicit StreamRegistry(const Connection& connection);

  /// An internal stream that never has work to wait for.
  const SharedQueue always_idle;

  SharedQueue create(unsigned flags, int priority = 0);
  SharedQueue borrow(CUstream native);
  /// The queue's handle, for other code, which may capture it from now on.
  CUstream lend(const SharedQueue& queue);

  /// Whether other code is capturing one of the streams.
  bool has_capture() const;
  /// Waits for the context. That would invalidate a capture, so during one it waits for each
  /// stream.
  void wait_for_all() const;

  /// Call when the user's last handle to `queue` is destroyed.
  void retire(const SharedQueue& queue);

  /// Forgets the retired streams that have finished. It needs the context to be current.
  void drop_finished();

  SharedQueue find(std::uint64_t id) const;
  std::vector<SharedQueue> all() const;
  /// All but those that are left alone for another thread's captures.
  std::vector<SharedQueue> in_reach() const;
  std::size_t size() const;

 private:
  SharedQueue add(SharedQueue queue);
  void erase(const Queue& queue);
  std::vector<SharedQueue> lent() const;
  /// Stops using a borrowed stream. Returns whether it still had pending work.
  bool return_to_lender(const Queue& queue) const;

  const Connection& connection_;
  std::atomic<std::uint64_t> last_id_ = 0;
  mutable std::mutex mutex_;
  std::map<std::uint64_t, SharedQueue> by_id_;
  std::map<std::uint64_t, SharedQueue> lent_;
  std::set<SharedQueue> retired_;
  std::size_t sweep_at_ = 0;  // Twice what the last sweep left, so that sweeps cost linear time.
};

}  // namespace cukiln::runtime
