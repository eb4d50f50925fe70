#pragma once

#include <cukiln/cache.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "image/unit.hpp"
#include "support/file_lock.hpp"

namespace cukiln::jit {

/// The cache's files: one for each entry. Nothing here throws; a failure is a miss.
class DiskCache {
 public:
  /// Options that are unset take their values from the environment.
  explicit DiskCache(const CacheOptions& options);

  image::SharedUnit find(const Hash& key) const;
  void store(const Hash& key, const image::Unit& unit) const;

  /// Waits while another process makes the entry for `key`, unless that process is suspended.
  FileLock lock(const Hash& key) const;

  CacheInfo info() const;
  void clear() const;

 private:
  struct Entry {
    std::string path;
    FileStatus status;
  };

  std::string entry_path(const Hash& key) const;
  FileLock lock_total() const;
  std::vector<Entry> list_entries() const;

  /// Evicts the least recently used entries until at most `bytes` remain. Returns the size left.
  std::uint64_t shrink_to(std::uint64_t bytes) const;

  std::string folder_;
  std::string entries_;  // Empty if there is no folder.
  std::uint64_t max_bytes_;
};

}  // namespace cukiln::jit
