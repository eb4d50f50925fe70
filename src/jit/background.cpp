// BackgroundBuild. `exit` destroys statics in reverse order, so a compiler's statics would go
// before an older static BackgroundBuild waits for its build. Hence `exit` is made to wait first.

#include "jit/background.hpp"

#include <cukiln/build.hpp>

#include <condition_variable>
#include <cstdlib>
#include <future>
#include <mutex>

#include "support/handle.hpp"
#include "support/immortal.hpp"
#include "support/process.hpp"

namespace cukiln {
namespace jit {
namespace {

class RunningBuilds {
 public:
  void add(int change) {
    const std::lock_guard lock(mutex_);
    count_ += change;
    changed_.notify_all();
  }

  void wait() {
    if (witness_.has_forked()) return;  // The build threads exist only in the parent.
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return count_ == 0; });
  }

 private:
  ForkWitness witness_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int count_ = 0;
};

RunningBuilds& running_builds() {
  static const Immortal<RunningBuilds> builds;
  return *builds;
}

thread_local bool is_build_thread = false;

void wait_for_builds() {
  if (!is_build_thread) running_builds().wait();  // A log hook may call `exit` within a build.
}

/// Counts one build as running, until its destruction.
struct RunningBuild {
  RunningBuild() { running_builds().add(1); }
  RunningBuild(const RunningBuild&) = delete;
  RunningBuild& operator=(const RunningBuild&) = delete;
  ~RunningBuild() { running_builds().add(-1); }
};

/// `exit` destroys the calling thread's thread-locals before any static. This waiter belongs to the
/// thread that loads cukiln, which is the main thread unless the program loads cukiln late.
[[maybe_unused]] const bool waits_at_end_of_main = [] {
  struct Waiter {
    Waiter() = default;
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;
    ~Waiter() { wait_for_builds(); }
  };
  thread_local const Waiter waiter;
  return true;
}();

}  // namespace

void wait_for_builds_before_unloading() { std::atexit(wait_for_builds); }

struct BackgroundState {
  std::shared_future<Image> image;
};

}  // namespace jit

BackgroundBuild::BackgroundBuild(std::vector<Input> inputs, const Target& target,
                                 BuildOptions options) {
  auto work = [inputs = std::move(inputs), target, options = std::move(options),
               counted = std::make_unique<jit::RunningBuild>()]() mutable {
    jit::is_build_thread = true;
    const std::unique_ptr<jit::RunningBuild> running = std::move(counted);
    return build(inputs, target, options);
  };
  state_ = std::make_shared<const jit::BackgroundState>(
      jit::BackgroundState{std::async(std::launch::async, std::move(work))});
}

bool BackgroundBuild::is_done() const {
  return state_of(*this).image.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Image BackgroundBuild::get() const { return state_of(*this).image.get(); }

}  // namespace cukiln
