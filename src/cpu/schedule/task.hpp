#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "cpu/checks/timeline.hpp"

namespace cukiln::cpu {

class Task;
using TaskPointer = std::shared_ptr<Task>;

/// A node in the dependency graph of queued work. Streams, events and child launches add edges.
class Task : public std::enable_shared_from_this<Task> {
 public:
  /// Starts the work without blocking. Returns true if it is already done; otherwise it must
  /// arrange for `finish` to be called.
  using Action = std::function<bool(const TaskPointer&)>;

  /// A task without an action is a marker, which finishes as soon as its dependencies have.
  explicit Task(Action action = {}) : action_(std::move(action)) {}

  /// Makes this task depend on `earlier`, which may be null.
  void follow(const TaskPointer& earlier);
  /// Tells the race check that it also comes after `earlier`.
  void follow(const Precedence& earlier);
  /// Tells it that the grids that launched the earlier work are complete. The task has started.
  void forget_parents() { precedence_.forget_parents(); }
  /// Lets the task start once its dependencies have finished.
  void submit();
  void finish();

  bool is_finished() const { return is_finished_.load(std::memory_order_acquire); }
  /// The host waits, or asks. Work that it queues after that follows a finished task.
  void wait();
  /// A wait that the host may not count on, so that it orders nothing.
  void wait_unseen();
  bool query() const;
  /// Lets the host see the effects of the work before it, the text that kernels printed included.
  void show_to_host() const;
  /// What happens before it. It is complete once the task starts, and its own work may add to it.
  const Precedence& precedence() const { return precedence_; }
  /// Meaningful once it has finished.
  std::chrono::steady_clock::time_point finish_time() const { return finish_time_; }

 private:
  static void start_all(std::vector<TaskPointer> ready);
  void mark_finished(std::vector<TaskPointer>& ready);

  Action action_;
  Precedence precedence_;
  std::vector<TaskPointer> followers_;
  unsigned holds_ = 1;  // One for each unfinished dependency, plus one until `submit`.
  bool is_awaited_ = false;
  std::atomic<bool> is_finished_ = false;
  std::chrono::steady_clock::time_point finish_time_;
};

/// A task that runs `work` on a thread of its own, since it may block indefinitely.
TaskPointer blocking_task(std::function<void(Task&)> work);

/// The first and last tasks of a piece of work, used to order it relative to other work.
struct TaskSpan {
  TaskPointer first;
  TaskPointer last;
};

}  // namespace cukiln::cpu
