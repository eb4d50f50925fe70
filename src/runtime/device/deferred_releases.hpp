#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "runtime/stream/registry.hpp"

namespace cukiln::runtime {

/// Resources that the user has dropped but the device may still be using. Adding one never blocks.
/// The other calls need the context to be current.
class DeferredReleases {
 public:
  DeferredReleases(const Connection& connection, const StreamRegistry& streams)
      : connection_(connection), streams_(streams) {}
  DeferredReleases(const DeferredReleases&) = delete;
  DeferredReleases& operator=(const DeferredReleases&) = delete;
  ~DeferredReleases();

  /// Keeps `owner` alive until the streams of `usage` have finished the work now queued on them.
  void after_queued_work(const Usage& usage, std::shared_ptr<const void> owner) noexcept;

  /// Lets go of `owner` at the next poll. It is for threads that may not call the driver.
  void hand_over(std::shared_ptr<const void> owner);

  /// Runs `release` once all streams are idle, and none is being captured. For driver calls that
  /// synchronize the whole device, such as unloading a module or freeing pinned memory: run
  /// immediately, they would block behind a long kernel, or deadlock with one that waits for the
  /// host. `bytes` is roughly how much memory `release` frees.
  void when_idle(std::function<CUresult()> release, std::size_t bytes) noexcept;

  /// Lets go of owners whose work is done. It is cheap enough for any call but a launch.
  void poll() {
    if (has_owners_.load(std::memory_order_relaxed)) release_owners(Effort::amortized);
  }
  /// Releases all that is due.
  void collect();
  /// Call before creating a resource that `when_idle` will release. If the backlog is large, waits
  /// up to a second for the streams to become idle.
  void make_room();

  bool is_empty() const;

 private:
  /// A sweep polls many streams. An amortized one is skipped until calls have earned enough credit,
  /// and takes another thread's lent stream for busy.
  enum class Effort { amortized, full };

  struct KeptOwner {
    std::unique_ptr<const NativeEvent> event;
    std::shared_ptr<const void> owner;
  };

  struct BlockingRelease {
    std::function<CUresult()> release;
    std::size_t bytes;
  };

  static bool may_sweep(Effort effort, std::size_t polls, std::size_t& credit);
  void release_owners(Effort effort);
  /// Runs the blocking releases if all streams are idle. Returns false if it had to skip them.
  bool release_if_idle(Effort effort);

  const Connection& connection_;
  const StreamRegistry& streams_;
  mutable std::mutex mutex_;

  /// By stream id, in stream order. An owner is in the list of every stream that it waits for.
  std::map<std::uint64_t, std::deque<KeptOwner>> owners_;
  std::vector<std::shared_ptr<const void>> handed_over_;
  std::atomic<bool> has_owners_ = false;
  std::size_t owners_credit_ = 0;

  std::deque<BlockingRelease> blocking_;
  std::uint64_t blocking_released_ = 0;  // How many have left the front of that list.
  std::size_t blocking_credit_ = 0;
  std::size_t blocking_bytes_ = 0;
  std::size_t bytes_at_last_wait_ = 0;
};

}  // namespace cukiln::runtime
