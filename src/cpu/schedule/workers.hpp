#pragma once

#include <memory>

namespace cukiln::cpu {

/// Work for the device's threads. It is done in short steps, so that all jobs make progress.
class Job {
 public:
  virtual ~Job() = default;

  /// Does a few milliseconds of work at most. Returns whether there is more.
  virtual bool step() = 0;
};

/// One for each core that the process may use, or as many as `CUKILN_CPU_THREADS` says.
unsigned worker_count();

/// Has the workers step through `job`, in turn with the others, and then destroy it.
void run_on_worker(std::unique_ptr<Job> job);

}  // namespace cukiln::cpu
