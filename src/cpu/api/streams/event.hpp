#pragma once

#include <mutex>
#include <optional>

#include "cpu/api/streams/capture.hpp"

namespace cukiln::cpu {

/// How often an interprocess event has been recorded and reached, in any process.
class SharedEvent;

std::shared_ptr<SharedEvent> make_shared_event();
/// Counts a record, and gives the task that reaches it.
TaskPointer record_shared(const std::shared_ptr<SharedEvent>& event,
                          const std::shared_ptr<Context>& context);
/// Whether the latest record has been reached. It poisons `context` if that can never happen,
/// or if a fault came before it.
bool is_reached(const SharedEvent& event, Context& context);
/// A task that waits for that record.
TaskPointer await_shared(const std::shared_ptr<SharedEvent>& event,
                         const std::shared_ptr<Context>& context);

/// The object behind a CUevent.
class Event {
 public:
  /// Where it was last recorded: in a stream, in a capture, or nowhere yet.
  struct Record {
    TaskPointer marker;
    std::optional<CapturePoint> captured;
  };

  Event(std::shared_ptr<Context> its_context, bool is_timed, std::shared_ptr<SharedEvent> its_state)
      : context(std::move(its_context)), has_timing(is_timed), shared(std::move(its_state)) {}

  Record record() const {
    const std::lock_guard lock(mutex_);
    return record_;
  }
  void set_record(Record record) {
    const std::lock_guard lock(mutex_);
    std::swap(record_, record);
  }

  /// A task, not yet submitted, that reaches a new record.
  TaskPointer make_marker() const;
  /// A task, not yet submitted, that finishes when the latest record, `marker`, has been reached.
  TaskPointer make_wait(const TaskPointer& marker) const;

  const std::shared_ptr<Context> context;
  const bool has_timing;
  const std::shared_ptr<SharedEvent> shared;  ///< Null unless it is an interprocess event.

 private:
  mutable std::mutex mutex_;
  Record record_;
};

}  // namespace cukiln::cpu
