#include <cukiln/builder.hpp>
#include <cukiln/graph.hpp>
#include <cukiln/lambda.hpp>
#include <cukiln/progress.hpp>

#include <thread>

#include "runtime/kernels.hpp"
#include "support/scratch.hpp"

namespace cukiln::test {
namespace {

using namespace std::chrono_literals;

class Progressing : public WithKernels {
 protected:
  static Kernel watched(const char* name, const Device& on = device()) {
    return on.kernel(Input::cuda(R"(
      #include <cukiln/progress.cuh>
      __global__ void count(cukiln::Progress progress) { progress.advance(threadIdx.x % 2 + 1); }
      __global__ void spin(cukiln::Progress progress) {
        progress.advance();
        while (!progress.cancelled()) {}
      }
      __global__ void step(cukiln::Progress progress, volatile int* allowed, int steps) {
        for (int i = 1; i <= steps; ++i) {
          progress.advance();
          while (*allowed < i) {}
        }
      }
      __global__ void ask(cukiln::Progress progress, int* out) { out[blockIdx.x] = progress.cancelled(); }
      __global__ void crash(cukiln::Progress, int* nowhere) { *nowhere = 1; })"),
                     name);
  }

  static void wait_for_count(const Progress& progress, std::uint64_t count) {
    while (progress.done() < count) std::this_thread::sleep_for(100us);
  }
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Progressing);

TEST_P(Progressing, NeverGoesBackAndIsExactAtTheEnd) {
  const Progress progress(device(), 3 * 2000 * 96);
  const Kernel count = watched("count");
  const Stream other(device());
  count.launch({.grid = 2000, .block = 64}, progress);
  count.launch({.grid = 4000, .block = 64, .stream = other}, progress);
  std::vector<std::uint64_t> seen;
  progress.wait([&](auto done, auto) { seen.push_back(done); }, 0);
  EXPECT_TRUE(std::ranges::is_sorted(seen));
  EXPECT_EQ(seen.back(), progress.total());
  EXPECT_TRUE(progress.is_done());
}

TEST_P(Progressing, ShowsEachStepOfASlowKernel) {
  const Progress progress(device(), 20);
  const HostBuffer<int> allowed = device().allocate_host<int>(1);
  watched("step").launch({}, progress, allowed, 20);
  // The kernel goes on only when the host has seen the step before.
  progress.wait(
      [&](auto done, auto) { std::atomic_ref<int>(allowed[0]).store(static_cast<int>(done)); }, 0);
  EXPECT_EQ(progress.done(), 20U);
}

TEST_P(Progressing, ACancelFromAnotherThreadEndsTheKernelAndLeavesTheDeviceUsable) {
  const Progress progress(device(), 128);
  const Kernel add = kernel("add");
  watched("spin").launch({.grid = 2, .block = 64}, progress);
  const std::jthread canceller([&] {
    wait_for_count(progress, 1);
    progress.cancel();
  });
  progress.wait();
  EXPECT_TRUE(progress.is_cancelled());
  EXPECT_EQ(progress.done(), 128U);
  const Buffer<int> values = device().upload({1});
  add.launch({}, values, 41, 1);
  EXPECT_EQ(values.download()[0], 42);
}

TEST_P(Progressing, ALaterLaunchSeesTheCancelAtOnceAndStillCounts) {
  const Progress progress(device(), 0);
  const Kernel ask = watched("ask");
  const Buffer<int> answers = device().allocate<int>(500);
  ask.launch({.grid = 500}, progress, answers);
  EXPECT_THAT(answers.download(), testing::Each(0));
  progress.cancel();
  ask.launch({.grid = 500}, progress, answers);
  EXPECT_THAT(answers.download(), testing::Each(1));
  watched("count").launch({.block = 2}, progress);
  progress.wait();
  EXPECT_EQ(progress.done(), 3U);
}

TEST_P(Progressing, ACancelEndsAnyGridWhoseBlocksThenDoNothing) {
  const Input input = Input::cuda(R"(
    #include <cukiln/progress.cuh>
    __global__ void first(cukiln::Progress p) { if (p.cancelled()) return; p.advance(); }
    __global__ void as_one(cukiln::Progress p) {
      if (__syncthreads_or(p.cancelled())) return;
      p.advance();
    }
    __global__ void looping(cukiln::Progress p) {
      if (threadIdx.x > 5) return;
      for (int i = 0; i < blockDim.x && !p.cancelled(); ++i) p.advance();
    })");
  const Dim3 grid = is_gpu() ? Dim3(10'000'000) : device().info().max_grid;
  for (const std::string name : {"first", "as_one", "looping", "lambda"}) {
    const Progress progress(device(), 0);
    if (name == "lambda") {
      device().launch({grid, 32}, [&] {
        CK_IF (!progress.cancelled()) progress.advance();
      });
    } else {
      device().kernel(input, name).launch({grid, 32}, progress);
    }
    wait_for_count(progress, 1);
    progress.cancel();
    progress.wait();
    EXPECT_TRUE(progress.is_done());
  }
}

TEST_P(Progressing, ACancelSkipsNoBlockThatWouldStillDoSomething) {
  const Input input = Input::cuda(R"(
    #include <cukiln/progress.cuh>
    #define KERNEL(name) __global__ void name(cukiln::Progress p, cukiln::Progress q, int* n, int on)
    __device__ __noinline__ void count(int* n) { atomicAdd(n, 1); }
    KERNEL(before) { atomicAdd(n, 1); if (p.cancelled()) return; *n = 0; }
    KERNEL(after) { while (!p.cancelled()) {} atomicAdd(n, 1); }
    KERNEL(because) { if (p.cancelled()) count(n); }
    KERNEL(unless) { if (!on && p.cancelled()) return; atomicAdd(n, 1); }
    KERNEL(both) { if (p.cancelled() && q.cancelled()) return; atomicAdd(n, 1); }
    KERNEL(all) { if (__syncthreads_and(p.cancelled() && !on)) return; atomicAdd(n, 1); })");
  const Progress cancelled(device(), 0), running(device(), 0);
  cancelled.cancel();
  constexpr int blocks = 50'000;
  for (const char* name : {"before", "after", "because", "unless", "both", "all"}) {
    const Buffer<int> count = device().zeros<int>(1);
    device().kernel(input, name).launch({.grid = blocks}, cancelled, running, count, 1);
    EXPECT_EQ(count.download()[0], blocks) << name;
  }
}

TEST_P(Progressing, AFaultEndsTheWait) {
  in_new_process([] {
    const Progress progress(device(), 1);
    watched("crash").launch({}, progress, nullptr);
    EXPECT_THROW(progress.wait([](auto, auto) {}), FaultError);
  });
}

TEST_P(Progressing, NeitherAFirstLaunchNorAFreeWaitsForAKernelThatWaitsForTheHost) {
  const Module module = device().load(
      build(Input::cuda("__global__ void late(int* x) { *x = 7; }"), device().target()));
  std::optional doomed = compiled("__device__ int state; __global__ void k() { ++state; }");
  std::optional pinned = device().allocate_host<int>(1 << 20);
  std::optional managed = device().allocate_managed<int>(1);
  const Stream other(device());
  const Progress progress(device(), 1);
  watched("spin").launch({}, progress);
  wait_for_count(progress, 1);

  doomed.reset();
  pinned.reset();
  managed.reset();
  Progress(device(), 1).done();
  const Buffer<int> out = device().allocate<int>(1 << 20);
  module.kernel("late").launch({.stream = other}, out);
  progress.cancel();
  EXPECT_EQ(out.slice(0, 1).download()[0], 7);
  progress.wait();
}

TEST_P(Progressing, CanBeWatchedWhileAnotherThreadLoadsAModule) {
  const Image image = build(Input::cuda("__device__ int state; __global__ void k() { ++state; }"),
                            device().target());
  const Progress progress(device(), 1);
  watched("spin").launch({}, progress);
  std::atomic<bool> has_looked = false;
  const std::jthread rescuer([&] {
    for (int i = 0; i < 3000 && !has_looked; ++i) std::this_thread::sleep_for(1ms);
    progress.cancel();
  });
  const std::jthread loader([&] { device().load(image); });
  std::this_thread::sleep_for(50ms);
  wait_for_count(progress, 1);
  EXPECT_FALSE(progress.is_done());
  has_looked = true;
  progress.wait();
}

TEST_P(Progressing, WorksInLambdasAndInTheBuilder) {
  const Progress progress(device(), 0);
  const Kernel traced = device().kernel([](const Value<Progress>& own, const Value<int>& steps) {
    own.advance(steps);
    CK_WHILE (!own.cancelled()) {
    }
  });
  const builder::Module module;
  const builder::Function function = module.kernel("k", {{"progress", builder::u64}});
  const auto handle = function.argument<builder::u64>("progress");
  builder::advance(function, handle, 1000);
  const builder::Label again = function.new_label();
  function.place(again);
  function.when(!builder::cancelled(function, handle)).append("bra", again);
  const Kernel built = device().kernel(module.input());

  device().parallel_for(7, [&](auto) {
    CK_IF (!progress.cancelled()) progress.advance();
  });
  traced.launch({}, progress, 100);
  built.launch({}, progress);
  wait_for_count(progress, 107);
  progress.cancel();
  progress.wait();
  EXPECT_EQ(progress.done(), 1107U);
}

TEST_P(Progressing, AGraphKeepsItAlive) {
  const Buffer<int> answers = device().upload({5});
  const Kernel ask = watched("ask");
  const Graph graph(device(), [&](const Stream& stream) {
    const Progress progress(device(), 0);
    ask.launch({.stream = stream}, progress, answers);
    progress.cancel();
  });
  device().wait();
  graph.launch();
  EXPECT_EQ(answers.download()[0], 1);
}

TEST_P(Progressing, IsCheckedLikeAnyArgument) {
  const Progress progress(device(), 1);
  EXPECT_ERROR(ArgumentError, kernel("poke").launch({}, progress), "is Progress", "int*");
  EXPECT_ERROR(ArgumentError, watched("count").launch({}, 5L), "cukiln::Progress");
  EXPECT_ERROR(ArgumentError, progress.wait({}, -1), "interval");
}

TEST_P(Progressing, IsNoRace) {
  const Device checking = Device::cpu({.check_races = true, .check_uninitialized = true});
  const Progress progress(checking, 0);
  watched("ask", checking).launch({.grid = 64}, progress, checking.allocate<int>(64));
  watched("spin", checking).launch({.grid = 8, .block = 64}, progress);
  wait_for_count(progress, 1);
  progress.cancel();
  progress.wait();
  EXPECT_EQ(progress.done(), 512U);
}

}  // namespace
}  // namespace cukiln::test
