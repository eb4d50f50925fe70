#include "support/file_lock.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

namespace cukiln {
namespace {

// A slot is a byte range. The holder's heartbeat extends its lock by one byte, which needs no write
// and is visible from other containers and hosts, where a process id would mean nothing.
constexpr std::int64_t slot_bytes = 1 << 16;
constexpr std::uint64_t slot_count = std::uint64_t{1} << 46;

constexpr std::chrono::milliseconds heartbeat_period{100};
constexpr std::int64_t most_heartbeats = std::chrono::minutes(5) / heartbeat_period;
constexpr std::chrono::seconds longest_silence{2};

struct flock lock_range(short type, std::uint64_t slot, std::int64_t length) {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(slot % slot_count) * slot_bytes;
  range.l_len = length;
  return range;
}

}  // namespace

FileLock::FileLock(const std::string& path, std::uint64_t slot)
    : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)), slot_(slot) {
  is_held_ = file_ && acquire();
  try {
    if (is_held_) heart_ = std::thread([this] { send_heartbeats(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): others wait less long.
  }
}

FileLock::~FileLock() {
  std::unique_lock lock(mutex_);
  const bool was_held = std::exchange(is_held_, false);
  lock.unlock();
  released_.notify_one();
  if (heart_.joinable()) heart_.join();
  // Closing is not enough: a child forked meanwhile shares the open file, and with it the lock.
  if (was_held) set(F_UNLCK, slot_bytes);
}

bool FileLock::acquire() {
  using namespace std::chrono_literals;
  std::int64_t heartbeats = 0;
  // Sums the pauses, since a clock would also count time when we and the holder are suspended.
  auto silence = 0us;
  for (auto pause = 200us; !set(F_WRLCK, 1); pause = std::min(pause * 2, 10'000us)) {
    const bool is_busy = errno == EAGAIN || errno == EACCES || errno == EINTR;
    if (!is_busy) return false;
    const std::int64_t before = std::exchange(heartbeats, holders_heartbeats());
    silence = heartbeats == before ? silence + pause : 0us;
    if (silence > longest_silence) {
      if (heartbeats <= 0 || heartbeats >= slot_bytes) return false;  // Not held by a FileLock.
      ++slot_;  // All waiters move to the next slot, so still only one does the work.
      silence = 0us;
    }
    std::this_thread::sleep_for(pause);
  }
  return true;
}

void FileLock::send_heartbeats() {
  std::unique_lock lock(mutex_);
  for (std::int64_t count = 2; count <= most_heartbeats; ++count) {
    if (released_.wait_for(lock, heartbeat_period, [this] { return !is_held_; })) return;
    set(F_WRLCK, count);
  }
}

bool FileLock::set(short type, std::int64_t length) const {
  struct flock range = lock_range(type, slot_, length);
  return fcntl(file_.number(), F_OFD_SETLK, &range) == 0;
}

std::int64_t FileLock::holders_heartbeats() const {
  struct flock range = lock_range(F_WRLCK, slot_, 1);
  const bool has_holder =
      fcntl(file_.number(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  return has_holder ? range.l_len : 0;
}

std::optional<std::uint64_t> FileLock::load_number() const {
  std::array<std::uint64_t, 2> pair{};
  const bool is_whole = pread(file_.number(), pair.data(), sizeof pair, 0) == sizeof pair;
  return is_whole && pair[0] == ~pair[1] ? std::optional(pair[0]) : std::nullopt;
}

void FileLock::store_number(std::uint64_t number) const {
  const std::array pair{number, ~number};
  [[maybe_unused]] const ssize_t written = pwrite(file_.number(), pair.data(), sizeof pair, 0);
}

}  // namespace cukiln
