#pragma once

#include <memory>
#include <mutex>

#include "support/lru_cache.hpp"

namespace cukiln::runtime {

struct TracedKernel;

/// A context's most recently launched lambdas, by the hash of their trace or of its prologue.
class TracedKernels {
 public:
  using Shared = std::shared_ptr<const TracedKernel>;

  /// Null if there is none.
  Shared find(const Hash& key) {
    const std::lock_guard lock(mutex_);
    const Shared* found = kernels_.find(key);
    return found != nullptr ? *found : nullptr;
  }

  void add(const Hash& key, Shared kernel) {
    std::vector<Shared> evicted;  // Outlives the lock: unloading calls the driver.
    const std::lock_guard lock(mutex_);
    evicted = kernels_.add(key, std::move(kernel));
  }

 private:
  std::mutex mutex_;
  LruCache<Shared> kernels_{1024};
};

}  // namespace cukiln::runtime
