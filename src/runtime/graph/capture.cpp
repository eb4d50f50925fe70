#include "runtime/graph/capture.hpp"

#include <cukiln/error.hpp>

#include <utility>

namespace cukiln::runtime {

Plan& Capture::open_plan() {
  if (!plan_) throw ArgumentError("the stream is that of a graph whose recording has ended");
  return *plan_;
}

void Capture::add(Step step) {
  const std::lock_guard lock(mutex_);
  open_plan().steps.push_back(std::move(step));
}

void Capture::hold(Usage& usage, const std::shared_ptr<const void>& owner) {
  const std::lock_guard lock(mutex_);
  open_plan().held.try_emplace(&usage, owner);
}

Plan Capture::end() {
  const std::lock_guard lock(mutex_);
  return *std::exchange(plan_, std::nullopt);
}

}  // namespace cukiln::runtime
