#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "support/files.hpp"

namespace cukiln {

/// One of the many locks that a lock file offers, held against other threads and processes. The
/// system releases it if its holder dies. If the holder is suspended for two seconds, or keeps the
/// lock for five minutes, one waiter takes it over; and where locking fails, the caller goes on
/// without. So use it to avoid repeated work, not for correctness.
class FileLock {
 public:
  /// Only the low 46 bits of `slot` are used.
  FileLock(const std::string& path, std::uint64_t slot);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// A number kept in the lock file; nothing if none was stored, or it is damaged.
  std::optional<std::uint64_t> load_number() const;
  void store_number(std::uint64_t number) const;

 private:
  bool acquire();
  void send_heartbeats();
  bool set(short type, std::int64_t length) const;
  /// The number of heartbeats that the current holder has sent; 0 if there is no holder.
  std::int64_t holders_heartbeats() const;

  FileDescriptor file_;
  std::uint64_t slot_;
  std::mutex mutex_;
  std::condition_variable released_;
  bool is_held_ = false;
  std::thread heart_;
};

}  // namespace cukiln
