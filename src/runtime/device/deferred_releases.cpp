#include "runtime/device/deferred_releases.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace cukiln::runtime {
namespace {

/// The sweep credit that each call earns. With at most this many streams, no sweep is skipped.
constexpr std::size_t polls_for_each_call = 32;

constexpr std::size_t smallest_release = std::size_t{1} << 10;
constexpr std::size_t pile_worth_a_wait = std::size_t{256} << 20;

}  // namespace

DeferredReleases::~DeferredReleases() {
  connection_.quietly([&] {
    owners_.clear();
    for (const BlockingRelease& item : blocking_) item.release();
  });
}

void DeferredReleases::after_queued_work(const Usage& usage,
                                         std::shared_ptr<const void> owner) noexcept {
  const auto keep_until_idle = [&] { when_idle([kept = owner] { return CUDA_SUCCESS; }, 0); };
  connection_.quietly([&] {
    try {
      for (const SharedQueue& queue : usage.queues(streams_)) {
        if (!queue->is_lent() && queue->is_idle()) continue;
        KeptOwner kept{queue->try_mark_end(), owner};
        if (!kept.event) keep_until_idle();
        if (!kept.event || kept.event->is_reached()) continue;
        const std::lock_guard lock(mutex_);
        owners_[queue->id].push_back(std::move(kept));
        has_owners_ = true;
      }
    } catch (const DeviceError&) {
      keep_until_idle();
      throw;
    }
    owner.reset();
    release_owners(Effort::full);
  });
}

void DeferredReleases::hand_over(std::shared_ptr<const void> owner) {
  const std::lock_guard lock(mutex_);
  handed_over_.push_back(std::move(owner));
  has_owners_ = true;
}

void DeferredReleases::when_idle(std::function<CUresult()> release, std::size_t bytes) noexcept {
  connection_.quietly([&] {
    std::unique_lock lock(mutex_);
    blocking_.push_back({std::move(release), std::max(bytes, smallest_release)});
    blocking_bytes_ += blocking_.back().bytes;
    lock.unlock();
    release_if_idle(Effort::amortized);
  });
}

void DeferredReleases::collect() {
  release_owners(Effort::full);
  release_if_idle(Effort::full);
}

void DeferredReleases::make_room() {
  using namespace std::chrono_literals;
  poll();
  std::unique_lock lock(mutex_);
  // A kernel may be waiting for this thread, so after a timeout the backlog must double first.
  const bool is_worth_a_wait =
      blocking_bytes_ >= std::max(pile_worth_a_wait, 2 * bytes_at_last_wait_);
  if (is_worth_a_wait) bytes_at_last_wait_ = blocking_bytes_;
  lock.unlock();
  if (!is_worth_a_wait) {
    release_if_idle(Effort::amortized);
    return;
  }
  const auto deadline = std::chrono::steady_clock::now() + 1s;
  while (!release_if_idle(Effort::full) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(100us);
  }
}

bool DeferredReleases::is_empty() const {
  const std::lock_guard lock(mutex_);
  return owners_.empty() && blocking_.empty();
}

bool DeferredReleases::may_sweep(Effort effort, std::size_t polls, std::size_t& credit) {
  credit += polls_for_each_call;
  if (effort == Effort::amortized && credit < polls) return false;
  credit = 0;
  return true;
}

void DeferredReleases::release_owners(Effort effort) {
  std::vector<KeptOwner> due;  // Destroyed after unlocking: a destructor may re-enter.
  std::vector<std::shared_ptr<const void>> handed_over;
  const std::lock_guard lock(mutex_);
  handed_over.swap(handed_over_);
  if (!may_sweep(effort, owners_.size(), owners_credit_)) return;
  for (auto entry = owners_.begin(); entry != owners_.end();) {
    std::deque<KeptOwner>& list = entry->second;
    for (; !list.empty() && list.front().event->is_reached(); list.pop_front()) {
      due.push_back(std::move(list.front()));
    }
    entry = list.empty() ? owners_.erase(entry) : std::next(entry);
  }
  has_owners_ = !owners_.empty();
}

bool DeferredReleases::release_if_idle(Effort effort) {
  std::vector<BlockingRelease> due;
  std::unique_lock lock(mutex_);
  if (blocking_.empty()) return true;
  if (!may_sweep(effort, streams_.size(), blocking_credit_)) return false;
  // Later entries are excluded: they may be in use on a stream that has already been polled.
  const std::uint64_t end = blocking_released_ + blocking_.size();
  lock.unlock();
  const auto is_idle = [&](const SharedQueue& queue) {
    return (effort == Effort::full || !queue->is_another_threads()) && queue->is_idle();
  };
  if (streams_.has_capture() || !std::ranges::all_of(streams_.in_reach(), is_idle)) return false;
  lock.lock();
  for (; blocking_released_ < end; ++blocking_released_, blocking_.pop_front()) {
    blocking_bytes_ -= blocking_.front().bytes;
    due.push_back(std::move(blocking_.front()));
  }
  bytes_at_last_wait_ = 0;
  lock.unlock();

  CUresult first_failure = CUDA_SUCCESS;
  for (const BlockingRelease& item : due) {
    const CUresult status = item.release();
    if (first_failure == CUDA_SUCCESS) first_failure = status;
  }
  connection_.check(first_failure, "release a module or pinned memory");
  return true;
}

}  // namespace cukiln::runtime
