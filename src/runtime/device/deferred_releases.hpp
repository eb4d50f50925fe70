#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "runtime/stream/registry.hpp"

namespace cukiln::runtime {

/// What has been dropped while the device may still use it. Adding to it never waits. The other
/// calls need the context to be current.
class DeferredReleases {
 public:
  DeferredReleases(const Connection& connection, const StreamRegistry& streams)
      : connection_(connection), streams_(streams) {}
  DeferredReleases(const DeferredReleases&) = delete;
  DeferredReleases& operator=(const DeferredReleases&) = delete;
  ~DeferredReleases();

  /// Keeps `owner` until each stream has done what it holds now.
  void after_queued_work(std::shared_ptr<const void> owner) noexcept;

  /// Runs `release` once all streams are idle. It is for calls in which the driver waits for the
  /// whole device, such as unloading a module or freeing pinned memory: made at once, one would
  /// block behind a long kernel, and for ever behind one that waits for the host. `bytes` is what
  /// it gives back, roughly.
  void when_idle(std::function<CUresult()> release, std::size_t bytes) noexcept;

  /// Lets go of owners whose work is done. It is cheap enough for any call but a launch.
  void poll() {
    if (has_owners_.load(std::memory_order_relaxed)) release_owners(Effort::amortized);
  }
  /// Releases all that is due.
  void collect();
  /// To be called before making what `when_idle` will release. If very much of that has piled up,
  /// it gives the streams a moment to become idle.
  void make_room();

  bool is_empty() const;

 private:
  /// A sweep polls many streams. An amortized one is left out until the calls have paid for it.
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
  /// Returns false if some are left.
  bool release_if_idle(Effort effort);

  const Connection& connection_;
  const StreamRegistry& streams_;
  mutable std::mutex mutex_;

  /// By the id of the stream, and in its order. An owner is in each list that it waits for.
  std::map<std::uint64_t, std::deque<KeptOwner>> owners_;
  std::atomic<bool> has_owners_ = false;
  std::size_t owners_credit_ = 0;

  std::deque<BlockingRelease> blocking_;
  std::uint64_t blocking_released_ = 0;  // How many have left the front of that list.
  std::size_t blocking_credit_ = 0;
  std::size_t blocking_bytes_ = 0;
  std::size_t bytes_at_last_wait_ = 0;
};

}  // namespace cukiln::runtime
