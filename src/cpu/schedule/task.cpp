#include "cpu/schedule/task.hpp"

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "cpu/library/print.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

struct TaskGraph {
  std::mutex mutex;
  std::condition_variable awaited_task_finished;
};

TaskGraph& task_graph() {
  static const Immortal<TaskGraph> graph;
  return *graph;
}

}  // namespace

void Task::follow(const TaskPointer& earlier) {
  if (!earlier) return;
  if (earlier->is_finished()) return follow(earlier->precedence_);
  const std::lock_guard lock(task_graph().mutex);
  if (earlier->is_finished()) return precedence_.join(earlier->precedence_);
  earlier->followers_.push_back(shared_from_this());
  ++holds_;
}

void Task::follow(const Precedence& earlier) {
  if (earlier.is_empty()) return;
  const std::lock_guard lock(task_graph().mutex);
  precedence_.join(earlier);
}

void Task::submit() {
  std::unique_lock lock(task_graph().mutex);
  if (--holds_ > 0) return;
  lock.unlock();
  start_all({shared_from_this()});
}

void Task::finish() {
  std::vector<TaskPointer> ready;
  mark_finished(ready);
  start_all(std::move(ready));
}

void Task::wait() {
  wait_unseen();
  show_to_host();
}

void Task::wait_unseen() {
  if (is_finished()) return;
  std::unique_lock lock(task_graph().mutex);
  is_awaited_ = true;
  task_graph().awaited_task_finished.wait(lock, [this] { return is_finished(); });
}

bool Task::query() const {
  if (!is_finished()) return false;
  show_to_host();
  return true;
}

void Task::show_to_host() const {
  timeline::show_to_host(precedence_);
  flush_printed();
}

// A loop rather than recursion, since one task's end may set off any number of others.
void Task::start_all(std::vector<TaskPointer> ready) {
  while (!ready.empty()) {
    const TaskPointer task = std::move(ready.back());
    ready.pop_back();
    if (!task->action_ || std::exchange(task->action_, {})(task)) task->mark_finished(ready);
  }
}

void Task::mark_finished(std::vector<TaskPointer>& ready) {
  finish_time_ = std::chrono::steady_clock::now();
  std::unique_lock lock(task_graph().mutex);
  is_finished_.store(true, std::memory_order_release);
  for (TaskPointer& follower : std::exchange(followers_, {})) {
    follower->precedence_.join(precedence_);
    if (--follower->holds_ == 0) ready.push_back(std::move(follower));
  }
  if (!is_awaited_) return;
  lock.unlock();
  task_graph().awaited_task_finished.notify_all();
}

TaskPointer blocking_task(std::function<void(Task&)> work) {
  return std::make_shared<Task>([work = std::move(work)](const TaskPointer& task) {
    try {
      std::thread([=] {
        work(*task);
        task->finish();
      }).detach();
      return false;
    } catch (const std::system_error&) {
      work(*task);
      return true;
    }
  });
}

}  // namespace cukiln::cpu
