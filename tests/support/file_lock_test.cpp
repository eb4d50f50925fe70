#include "support/file_lock.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "support/scratch.hpp"

namespace cukiln::test {
namespace {

using namespace std::chrono_literals;

TEST(FileLocks, AreWaitedForWhileTheHolderRunsAndPassToOneWaiterIfItIsSuspended) {
  const Scratch scratch;
  const std::string path = scratch / "lock";
  const pid_t suspended = fork();
  if (suspended == 0) {
    const FileLock lock(path, 1000);
    raise(SIGSTOP);
    _exit(0);
  }
  waitpid(suspended, nullptr, WUNTRACED);

  std::optional<FileLock> running(std::in_place, path, 2000);
  std::atomic<bool> is_released = false;
  const std::jthread patient([&] {
    const FileLock lock(path, 2000);
    EXPECT_TRUE(is_released);
  });
  std::atomic<int> holders = 0;
  std::vector<std::jthread> waiters(3);
  for (std::jthread& waiter : waiters) {
    waiter = std::jthread([&] {
      const FileLock lock(path, 1000);
      EXPECT_EQ(++holders, 1);
      std::this_thread::sleep_for(100ms);
      --holders;
    });
  }
  waiters.clear();
  is_released = true;
  running.reset();
  kill(suspended, SIGKILL);
  waitpid(suspended, nullptr, 0);
}

}  // namespace
}  // namespace cukiln::test
