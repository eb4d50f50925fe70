#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "support/immortal.hpp"

namespace cukiln::runtime {

class Allocation;

/// The HostBuffers of all devices by address, since a copy is given only a span of one.
class HostMemory {
 public:
  void add(std::uint64_t start, std::size_t bytes, const std::shared_ptr<Allocation>& allocation) {
    const std::lock_guard lock(mutex_);
    by_start_[start] = {start + bytes, allocation};
  }

  void remove(std::uint64_t start) {
    const std::lock_guard lock(mutex_);
    by_start_.erase(start);
  }

  /// Null if `address` is in none.
  std::shared_ptr<Allocation> find(std::uint64_t address) const {
    const std::lock_guard lock(mutex_);
    auto found = by_start_.upper_bound(address);
    if (found == by_start_.begin()) return nullptr;
    const Entry& entry = std::prev(found)->second;
    return address < entry.end ? entry.allocation.lock() : nullptr;
  }

 private:
  struct Entry {
    std::uint64_t end = 0;
    std::weak_ptr<Allocation> allocation;
  };

  mutable std::mutex mutex_;
  std::map<std::uint64_t, Entry> by_start_;
};

inline HostMemory& host_memory() {
  static const Immortal<HostMemory> all;
  return *all;
}

}  // namespace cukiln::runtime
