// Threads that wait for one another, or for the host, all get their turn.

#include <sched.h>
#include <sys/resource.h>

#include <atomic>
#include <thread>

#include "cpu/running.hpp"
#include "support/scratch.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_RUNNING(Waiting);

TEST_P(Waiting, LanesOfOneWarpTakeALockInTurn) {
  EXPECT_THAT(run(R"(
    __global__ void k(int* out) {
      while (atomicCAS(out, 0, 1) != 0) {}
      __threadfence();
      ((volatile int*)out)[1] += 1;
      __threadfence();
      atomicExch(out, 0);
    })",
                  {.grid = 8, .block = 96}, 2),
              ElementsAre(0, 768));
}

TEST_P(Waiting, EachThreadWaitsForTheOneAfterIt) {
  EXPECT_EQ(run(R"(
    __global__ void k(int* out) {
      __shared__ volatile int turn;
      if (threadIdx.x == 0) turn = 69;
      __syncthreads();
      while (turn != threadIdx.x) {}
      out[threadIdx.x] = atomicAdd(&out[70], 1);
      __threadfence();
      turn = turn - 1;
    })",
                {.block = 70}, 71),
            tabulate(71, [](int i) { return i == 70 ? 70 : 69 - i; }));
}

TEST_P(Waiting, BlocksWaitForOneThatStartsLater) {
  EXPECT_THAT(run(R"(
    __global__ void k(int* out) {
      if (threadIdx.x == 0) {
        atomicAdd(out, 1);
        while (*(volatile int*)out < gridDim.x) {}
      }
      __syncthreads();
      atomicAdd(&out[1], 1);
    })",
                  {.grid = 60, .block = 64}, 2),
              ElementsAre(60, 60 * 64));
}

TEST_P(Waiting, EachOfManyBlocksWaitsForTheOneBefore) {
  EXPECT_EQ(run(R"(
    __global__ void k(int* out) {
      volatile int* sums = out;
      const int i = atomicAdd(&out[5000], 1);
      int before = 0;
      while (i > 0 && (before = sums[i - 1]) == 0) {}
      sums[i] = before + 2;
    })",
                {.grid = 5000}, 5001)[4999],
            10000);
}

TEST_P(Waiting, AKernelAndTheHostTakeTurnsThroughMappedMemory) {
  const HostBuffer<int> ball = device().allocate_host<int>(1);
  device()
      .kernel(cuda(R"(
    __global__ void k(volatile int* ball) {
      for (int turn = 1; turn < 20; turn += 2) {
        while (*ball != turn) {}
        *ball = turn + 1;
      }
    })"))
      .launch({}, ball);
  const std::atomic_ref shared(ball[0]);
  for (int turn = 1; turn < 20; turn += 2) {
    shared = turn;
    while (shared != turn + 1) std::this_thread::yield();
  }
  device().wait();
  EXPECT_EQ(ball[0], 20);
}

TEST_P(Waiting, AtomicsFromAllCoresLoseNothing) {
  EXPECT_THAT(run(R"(
    __global__ void k(int* out) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      atomicAdd(&out[0], 1);
      atomicMax(&out[1], i);
      atomicAdd((float*)&out[2], 1.0f);
      for (int old = out[3], seen; (seen = atomicCAS(&out[3], old, old + 2)) != old;) old = seen;
    })",
                  {.grid = 1024, .block = 32}, 4),
              ElementsAre(32768, 32767, std::bit_cast<int>(32768.0F), 65536));
}

TEST(Scheduling, KernelsOnMoreStreamsThanCoresWaitForEachOther) {
  const Device device = Device::cpu();
  const Kernel meet = device.kernel(cuda(R"(
    __global__ void k(int* arrived, int all) {
      atomicAdd(arrived, 1);
      while (*(volatile int*)arrived < all) {}
    })"));
  const int count = static_cast<int>(std::thread::hardware_concurrency()) + 3;
  const Buffer<int> arrived = device.upload({0});
  std::vector<Stream> streams;
  for (int i = 0; i < count; ++i)
    meet.launch({.stream = streams.emplace_back(device)}, arrived, count);
  EXPECT_THAT(arrived.download(), ElementsAre(count));
}

void pin_to_one_core() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
}

TEST(Scheduling, ThereIsAWorkerForEachCoreThatTheProcessMayUse) {
  const ScopedVariable threads("CUKILN_CPU_THREADS", std::nullopt);
  in_new_process([] {
    pin_to_one_core();
    EXPECT_EQ(Device::cpu().info().name, "CPU (1 thread)");
  });
}

TEST(Scheduling, WorkersAreNotConfinedWithTheThreadThatStartsThem) {
  in_new_process([] {
    std::jthread([] {
      pin_to_one_core();
      Device::cpu().zeros<int>(1 << 20);
    }).join();
    cpu_set_t own, other;
    sched_getaffinity(0, sizeof own, &own);
    int alike = 0;
    for (const std::string& thread : list_folder("/proc/self/task")) {
      const bool is_alive = sched_getaffinity(std::stoi(thread), sizeof other, &other) == 0;
      alike += is_alive && CPU_EQUAL(&own, &other) ? 1 : 0;
    }
    EXPECT_GE(alike, 2);
  });
}

TEST(Scheduling, MemoryFollowsTheResidentBlocksAndNotTheGrid) {
  const auto peak_mebibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss >> 10;
  };
  const Input input = cuda(R"(
    __global__ void k(int* out) {
      __shared__ volatile int tile[12000];
      tile[threadIdx.x * 1000] = 1;
      if (threadIdx.x == 0) atomicAdd(out, tile[0]);
    })");
  run_on(Device::cpu(), input, {}, 1);
  const long before = peak_mebibytes();
  EXPECT_THAT(run_on(Device::cpu(), input, {.grid = 100'000, .block = 12}, 1),
              ElementsAre(100'000));
  EXPECT_LT(peak_mebibytes() - before, 500);  // All the blocks together would take 4,600.
}

}  // namespace
}  // namespace cukiln::test
