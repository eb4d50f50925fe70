#include "cpu/schedule/workers.hpp"

#include <algorithm>
#include <cfenv>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>

#include "support/immortal.hpp"
#include "support/process.hpp"

namespace cukiln::cpu {
namespace {

/// Its threads start on demand and are never joined: a kernel may still be running at exit.
class WorkerPool {
 public:
  void add(std::unique_ptr<Job> job) {
    std::unique_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    if (jobs_.size() > idle_ && started_ < worker_count()) {
      std::thread([this] { work(); }).detach();
      ++started_;
    }
    lock.unlock();
    has_jobs_.notify_one();
  }

 private:
  [[noreturn]] void work() {
    // Reset the rounding mode and flush-to-zero flag (-ffast-math) inherited from the creator.
    std::fesetenv(FE_DFL_ENV);
    adopt_process_affinity();
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_;
      has_jobs_.wait(lock, [this] { return !jobs_.empty(); });
      --idle_;
      std::unique_ptr<Job> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      if (!job->step()) job.reset();
      lock.lock();
      if (job) jobs_.push_back(std::move(job));
    }
  }

  std::mutex mutex_;
  std::condition_variable has_jobs_;
  std::deque<std::unique_ptr<Job>> jobs_;
  unsigned started_ = 0;
  unsigned idle_ = 0;
};

}  // namespace

unsigned worker_count() {
  static const unsigned count = [] {
    const char* text = std::getenv("CUKILN_CPU_THREADS");
    const long asked = text ? std::strtol(text, nullptr, 10) : 0;
    if (asked > 0) return static_cast<unsigned>(std::min(asked, 1024L));
    return static_cast<unsigned>(usable_cores());
  }();
  return count;
}

void run_on_worker(std::unique_ptr<Job> job) {
  static const Immortal<WorkerPool> pool;
  pool->add(std::move(job));
}

}  // namespace cukiln::cpu
