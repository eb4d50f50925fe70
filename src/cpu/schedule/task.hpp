#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <vector>

namespace cukiln::cpu {

class Task;
using TaskPointer = std::shared_ptr<Task>;

/// A node in the graph of all that is queued. Streams, events and child launches are its edges.
class Task : public std::enable_shared_from_this<Task> {
 public:
  /// Starts the work, without blocking. Returns true if it is already done, and otherwise sees to
  /// it that `finish` is called.
  using Action = std::function<bool(const TaskPointer&)>;

  /// Without an action, a task only marks the moment when those that it follows have finished.
  explicit Task(Action action = {}) : action_(std::move(action)) {}

  /// Holds this task back until `earlier`, which may be null, has finished.
  void follow(const TaskPointer& earlier);
  /// Lets it start as soon as nothing holds it back.
  void submit();
  void finish();

  bool is_finished() const { return is_finished_.load(std::memory_order_acquire); }
  void wait();
  /// Meaningful once it has finished.
  std::chrono::steady_clock::time_point finish_time() const { return finish_time_; }

 private:
  static void start_all(std::vector<TaskPointer> ready);
  void mark_finished(std::vector<TaskPointer>& ready);

  Action action_;
  std::vector<TaskPointer> followers_;
  unsigned holds_ = 1;  // One for each unfinished task that it follows, and one until `submit`.
  bool is_awaited_ = false;
  std::atomic<bool> is_finished_ = false;
  std::chrono::steady_clock::time_point finish_time_;
};

/// Work that is more than one task, by the two ends that order it among other work.
struct TaskSpan {
  TaskPointer first;
  TaskPointer last;
};

}  // namespace cukiln::cpu
