#include "cpu/schedule/context.hpp"

#include "cpu/memory/address_space.hpp"
#include "driver/table.hpp"
#include "support/process.hpp"

namespace cukiln::cpu {
namespace {

/// `enqueue` starts to block when a stream holds between one and two times this many tasks.
constexpr std::size_t milestone_distance = 1 << 15;

std::atomic<void (*)(const Fault&)> fault_observer = nullptr;

bool is_pending(const TaskPointer& task) { return task && !task->is_finished(); }

}  // namespace

std::uint64_t Stream::new_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

std::atomic<std::size_t>* Limits::find(CUlimit limit) {
  switch (limit) {
    case CU_LIMIT_STACK_SIZE: return &stack_size;
    case CU_LIMIT_PRINTF_FIFO_SIZE: return &printf_buffer_size;
    case CU_LIMIT_MALLOC_HEAP_SIZE: return &heap_size;
    case CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT: return &pending_launches;
    case CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH: return &sync_depth;
    case CU_LIMIT_MAX_L2_FETCH_GRANULARITY: return &l2_fetch_bytes;
    case CU_LIMIT_PERSISTING_L2_CACHE_SIZE: return &persisting_l2_bytes;
    default: return nullptr;
  }
}

void Context::poison(Fault fault) {
  const std::lock_guard lock(mutex_);
  if (is_stopped()) return;
  fault_ = std::move(fault);
  if (const auto observer = fault_observer.load()) observer(fault_);
  has_fault_ = true;
  is_stopped_ = true;
}

void Context::observe_faults(void (*observer)(const Fault&)) { fault_observer = observer; }

bool Context::add_peer(const std::shared_ptr<Context>& peer) {
  const std::lock_guard lock(mutex_);
  return std::exchange(peers_[peer.get()], peer).expired();
}

bool Context::remove_peer(const Context* peer) {
  const std::lock_guard lock(mutex_);
  const auto removed = peers_.extract(peer);
  return removed && !removed.mapped().expired();
}

bool Context::has_peer(const Context* peer) {
  const std::lock_guard lock(mutex_);
  const auto found = peers_.find(peer);
  return found != peers_.end() && !found->second.expired();
}

Address Context::intern(const std::string& text) {
  const std::lock_guard lock(mutex_);
  Address& address = texts_[text];
  if (address != 0) return address;
  const Allocation& memory =
      address_space().allocate(Allocation::Kind::runtime, *this, text.size() + 1, "string");
  text.copy(reinterpret_cast<char*>(memory.bytes), text.size());
  return address = memory.begin;
}

void Context::BusyStreams::add(const std::shared_ptr<Stream>& stream) {
  if (std::exchange(stream->is_listed, true)) return;
  if (streams_.size() > sweep_at_) remove_idle();
  streams_.push_back(stream);
}

void Context::BusyStreams::precede(Task& task) {
  remove_idle();
  task.follow(of_idle_);
  for (const auto& stream : streams_) task.follow(stream->last);
}

void Context::BusyStreams::remove_idle() {
  std::erase_if(streams_, [&](const std::shared_ptr<Stream>& stream) {
    stream->is_listed = is_pending(stream->last);
    if (!stream->is_listed && stream->last) of_idle_.join(stream->last->precedence());
    return !stream->is_listed;
  });
  sweep_at_ = 2 * streams_.size() + 16;
}

void Context::BusyStreams::clear() {
  for (const auto& stream : std::exchange(streams_, {})) stream->is_listed = false;
}

std::shared_ptr<Stream> Context::thread_stream() {
  const std::lock_guard lock(mutex_);
  if (auto known = thread_streams_[this_thread_number()].lock()) return known;
  std::erase_if(thread_streams_, [](const auto& entry) { return entry.second.expired(); });
  auto stream = std::make_shared<Stream>();
  stream->context = shared_from_this();
  stream->id = null_stream_.id << 40 | this_thread_number();  // The same each time it is recreated.
  thread_streams_[this_thread_number()] = stream;
  return stream;
}

LaunchAttributes Context::attributes_of(const Stream* stream) {
  const std::lock_guard lock(mutex_);
  const auto found = attributes_.find(id_of(stream));
  return found == attributes_.end() ? LaunchAttributes{} : found->second;
}

void Context::set_attributes(const Stream* stream, LaunchAttributes attributes) {
  const std::lock_guard lock(mutex_);
  attributes_.erase(id_of(stream));
  if (!attributes.empty()) attributes_.emplace(id_of(stream), std::move(attributes));
}

void Context::enqueue(const std::shared_ptr<Stream>& stream, const TaskSpan& work) {
  if ((checks & driver::check_races) != 0) work.first->follow(timeline::seen_by_host());
  TaskPointer overdue;
  {
    const std::lock_guard lock(mutex_);
    if (stream) {
      if (stream->is_blocking) work.first->follow(null_stream_.last);
      (stream->is_blocking ? blocking_ : non_blocking_).add(stream);
    } else {
      blocking_.precede(*work.first);
    }
    Stream& own = stream ? *stream : null_stream_;
    work.first->follow(std::exchange(own.last, work.last));
    if (++own.submissions % milestone_distance == 0)
      overdue = std::exchange(own.milestone, work.last);
  }
  work.first->submit();
  if (overdue) overdue->wait_unseen();
}

TaskPointer Context::end_of(const Stream* stream) {
  const std::lock_guard lock(mutex_);
  const TaskPointer& last = stream ? stream->last : null_stream_.last;
  if (stream && last) return last;
  auto end = std::make_shared<Task>();
  end->follow(last);
  if (!stream) blocking_.precede(*end);
  end->submit();
  return end;
}

void Context::after_all(const TaskPointer& task) {
  {
    const std::lock_guard lock(mutex_);
    task->follow(null_stream_.last);
    for (BusyStreams* streams : {&blocking_, &non_blocking_}) streams->precede(*task);
  }
  task->submit();
}

void Context::synchronize() {
  const auto everything = std::make_shared<Task>();
  after_all(everything);
  everything->wait();
}

void Context::shut_down() {
  is_stopped_ = true;
  synchronize();
  address_space().free_all(*this);
  const std::lock_guard lock(mutex_);
  blocking_.clear();
  non_blocking_.clear();
}

}  // namespace cukiln::cpu
