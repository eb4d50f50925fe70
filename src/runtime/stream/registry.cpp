#include "runtime/stream/registry.hpp"

#include <algorithm>
#include <functional>

#include "runtime/graph/capture.hpp"

namespace cukiln::runtime {
namespace {

std::vector<SharedQueue> values_of(const std::map<std::uint64_t, SharedQueue>& by_id) {
  std::vector<SharedQueue> queues;
  queues.reserve(by_id.size());
  for (const auto& [id, queue] : by_id) queues.push_back(queue);
  return queues;
}

}  // namespace

void Usage::note_new(const Queue& queue, const StreamRegistry& streams) {
  if (queue.capture) return queue.capture->hold(*this, owner.lock());
  if (underlying != nullptr) underlying->note(queue, streams);
  const std::uint64_t id = queue.id;
  for (auto& slot : first_) {
    std::uint64_t held = 0;
    if (slot.compare_exchange_strong(held, id) || held == id) return;
  }
  const std::lock_guard lock(mutex_);
  if (!more_.insert(id).second || more_.size() <= sweep_at_) return;
  std::erase_if(more_, [&](std::uint64_t known) { return !streams.find(known); });
  sweep_at_ = 2 * more_.size();
}

std::vector<SharedQueue> Usage::queues(const StreamRegistry& streams) const {
  if (is_everywhere()) return streams.in_reach();
  std::vector<SharedQueue> found;
  const auto add = [&](std::uint64_t id) {
    SharedQueue queue = id == 0 ? nullptr : streams.find(id);
    if (!queue) return false;
    found.push_back(std::move(queue));
    return true;
  };
  for (const auto& slot : first_) add(slot.load());
  const std::lock_guard lock(mutex_);
  std::erase_if(more_, [&](std::uint64_t id) { return !add(id); });
  return found;
}

StreamRegistry::StreamRegistry(const Connection& connection)
    : always_idle(std::make_shared<const Queue>(connection, CU_STREAM_NON_BLOCKING, 0)),
      connection_(connection) {}

SharedQueue StreamRegistry::create(unsigned flags, int priority) {
  return add(std::make_shared<const Queue>(connection_, flags, ++last_id_, priority));
}

SharedQueue StreamRegistry::borrow(CUstream native) {
  return add(std::make_shared<const Queue>(connection_, native, ++last_id_));
}

SharedQueue StreamRegistry::add(SharedQueue queue) {
  const std::lock_guard lock(mutex_);
  by_id_.emplace(queue->id, queue);
  if (queue->is_lent()) lent_.emplace(queue->id, queue);
  return queue;
}

void StreamRegistry::erase(const Queue& queue) {
  by_id_.erase(queue.id);
  lent_.erase(queue.id);
}

CUstream StreamRegistry::lend(const SharedQueue& queue) {
  if (!queue->is_lent()) {
    const std::lock_guard lock(mutex_);
    lent_.emplace(queue->id, queue);
  }
  return queue->lend();
}

std::vector<SharedQueue> StreamRegistry::lent() const {
  const std::lock_guard lock(mutex_);
  return values_of(lent_);
}

bool StreamRegistry::has_capture() const {
  return std::ranges::any_of(lent(), &Queue::is_captured);
}

void StreamRegistry::wait_for_all() const {
  if (has_capture()) {
    for (const SharedQueue& queue : all()) queue->wait();
    return;
  }
  std::vector<std::pair<SharedQueue, std::uint64_t>> uses;
  for (const SharedQueue& queue : lent()) uses.emplace_back(queue, queue->uses());
  connection_.cuCtxSynchronize();
  for (const auto& [queue, count] : uses) queue->note_finished(count);
}

// The owner may now destroy the stream, so a stream of ours waits for its work and replaces it.
bool StreamRegistry::return_to_lender(const Queue& queue) const {
  try {
    const auto end = queue.try_mark_end();
    if (!end) {
      queue.give_back(always_idle, true);
      return true;
    }
    if (!end->is_reached()) {
      const auto stand_in = std::make_shared<const Queue>(connection_, CU_STREAM_NON_BLOCKING, 0);
      stand_in->follow(*end);
      queue.give_back(stand_in);
      return true;
    }
  } catch (const std::exception&) {
    queue.synchronize();  // If this fails too, a later call reports the error.
  }
  queue.give_back(always_idle);
  return false;
}

void StreamRegistry::retire(const SharedQueue& queue) {
  const bool has_work =
      queue->is_borrowed
          ? return_to_lender(*queue)
          : queue->is_captured() || queue->observe(connection_.table.cuStreamQuery) != CUDA_SUCCESS;
  std::unique_lock lock(mutex_);
  if (has_work) {
    retired_.insert(queue);
  } else {
    erase(*queue);
  }
  // An idle stream also lowers the threshold, so that a sweep eventually happens.
  if (!has_work && sweep_at_ > 0) --sweep_at_;
  if (retired_.size() <= sweep_at_) return;
  lock.unlock();
  drop_finished();
}

void StreamRegistry::drop_finished() {
  std::unique_lock lock(mutex_);
  std::vector<SharedQueue> finished(retired_.begin(), retired_.end());
  lock.unlock();
  std::erase_if(finished,
                [](const SharedQueue& queue) { return queue->is_captured() || !queue->is_idle(); });
  lock.lock();
  for (const SharedQueue& queue : finished) {
    retired_.erase(queue);
    erase(*queue);
  }
  sweep_at_ = 2 * retired_.size();
  lock.unlock();  // The streams are destroyed outside the lock.
}

SharedQueue StreamRegistry::find(std::uint64_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

std::vector<SharedQueue> StreamRegistry::all() const {
  const std::lock_guard lock(mutex_);
  return values_of(by_id_);
}

std::vector<SharedQueue> StreamRegistry::in_reach() const {
  std::vector<SharedQueue> queues = all();
  std::erase_if(queues, std::mem_fn(&Queue::is_left_alone));
  return queues;
}

std::size_t StreamRegistry::size() const {
  const std::lock_guard lock(mutex_);
  return by_id_.size();
}

}  // namespace cukiln::runtime
