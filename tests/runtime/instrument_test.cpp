#include <cukiln/progress.hpp>

#include <thread>

#include "runtime/kernels.hpp"
#include "support/scratch.hpp"

namespace cukiln::test {
namespace {

constexpr const char* unmodified = R"(
__device__ int base = 5;
template <class T> __global__ void plain(T* out, int count) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * 96 + threadIdx.y * 48 + threadIdx.x;
  if (i >= count) return;
  out[i] = base + i;
}
__global__ void meeting(int* out) {
  extern __shared__ int values[];
  if (threadIdx.x < 32) return;
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x == 32) out[blockIdx.x] = values[95];
}
__global__ void lingering(long long cycles, volatile int* ended) {
  if (threadIdx.x != 63) return;
  for (long long start = clock64(); clock64() - start < cycles;) {}
  ended[blockIdx.x] = 1;
}
__global__ void slow(int* threads) {
  for (int i = 0; i < 4; ++i) __nanosleep(100000);
  atomicAdd(&threads[blockIdx.x], 1);
}
__device__ __noinline__ int peek(volatile int* flag) { return *flag; }
__global__ void chained(int* flags) {
  while (blockIdx.x > 0 && peek(flags + blockIdx.x - 1) == 0) {}
  atomicExch(flags + blockIdx.x, 1);
}
__global__ void tickets(int* next) { while (atomicAdd(next, 1) < 100) {} }
__device__ __noinline__ void quit(int* out) { if (*out) asm volatile("exit;"); }
__global__ void quitting(int* out) { quit(out); *out = 1; })";

class Instrumenting : public WithKernels {
 protected:
  static Kernel counting(const char* name, bool cancellable = true) {
    const Image image =
        build(Input::cuda(unmodified), device().target(), {.instantiate = {"plain<int>"}});
    return device().load(with_progress(image, name, {.cancellable = cancellable})).kernel(name);
  }
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Instrumenting);

TEST_P(Instrumenting, CountsBlocksAndLeavesTheResult) {
  for (const bool cancellable : {false, true}) {
    const Progress progress(device(), 0);
    const Buffer<int> out = device().zeros<int>(1000);
    counting("plain<int>", cancellable)
        .launch({.grid = {5, 3}, .block = {48, 2}}, out, 1000, progress);
    EXPECT_EQ(out.download(), test::counting(1000, 5));
    EXPECT_EQ(progress.done(), 15U);

    counting("meeting", cancellable)
        .launch({.grid = 1000, .block = 96, .shared_bytes = 384}, out, progress);
    EXPECT_THAT(out.download(), testing::Each(95));
    EXPECT_EQ(progress.done(), 1015U);
  }
}

TEST_P(Instrumenting, KeepsTheArgumentChecks) {
  const Progress progress(device(), 0);
  const Kernel plain = counting("plain<int>");
  EXPECT_EQ(to_string(plain.signature()), "plain<int>(int*, int, cukiln::Progress)");
  EXPECT_ERROR(ArgumentError, plain.launch({}, device().zeros<float>(1), 1, progress), "int*");
}

TEST_P(Instrumenting, CountsABlockOnlyWhenItsLastThreadHasEnded) {
  const Progress progress(device(), 4);
  const HostBuffer<int> ended = device().allocate_host<int>(4);
  counting("lingering").launch({.grid = 4, .block = 64}, 20'000'000, ended, progress);
  progress.wait(
      [&](std::uint64_t done, auto) {
        EXPECT_LE(done, std::ranges::count_if(
                            ended, [](int& flag) { return std::atomic_ref(flag) != 0; }));
      },
      0);
  EXPECT_EQ(progress.done(), 4U);
}

TEST_P(Instrumenting, ACancelSkipsWholeBlocks) {
  const std::size_t blocks = is_gpu() ? 4'000'000 : 100'000;
  const Progress progress(device(), blocks);
  const Buffer<int> threads = device().zeros<int>(blocks);
  counting("slow").launch({.grid = blocks, .block = 128}, threads, progress);
  progress.wait(
      [&](auto done, auto) {
        if (done > 0) progress.cancel();
      },
      0);
  const std::vector<int> counts = threads.download();
  EXPECT_LT(progress.done(), blocks);
  EXPECT_EQ(std::ranges::count(counts, 128), progress.done());
  EXPECT_EQ(std::ranges::count(counts, 0), blocks - progress.done());
}

TEST_P(Instrumenting, ACancelEndsAGridThatCouldNeverBeRunThrough) {
  const Buffer<int> out = device().zeros<int>(1);
  const Dim3 grid = is_gpu() ? Dim3(10'000'000) : device().info().max_grid;
  for (const char* body : {"", "__syncthreads();"}) {
    const Image image = build(Input::cuda("__global__ void k(int* x) {" + std::string(body) +
                                          "__nanosleep(100000); *x = 1; }"),
                              device().target());
    const Progress progress(device(), 0);
    device().load(with_progress(image)).kernel().launch({grid, 64}, out, progress);
    while (progress.done() == 0) std::this_thread::yield();
    progress.cancel();
    progress.wait();
    EXPECT_LT(progress.done(), 10'000'000U);
  }
}

TEST_P(Instrumenting, SaysWhatItCannotDo) {
  EXPECT_ERROR(BuildError, counting("chained"), "cancelled safely", "wait for one another", "peek");
  EXPECT_EQ(counting("chained", false).signature().parameters.size(), 2U);
  EXPECT_EQ(counting("tickets").signature().parameters.size(), 2U);
  EXPECT_ERROR(BuildError, counting("quitting", false), "cannot be instrumented", "quit");

  const auto image_of = [](const char* source) {
    return build(Input::cuda(source), device().target());
  };
  EXPECT_ERROR(BuildError,
               with_progress(image_of("__global__ void k(int n) { if (n) k<<<1, 1>>>(0); }")),
               "launch it too");
  EXPECT_ERROR(
      BuildError,
      with_progress(image_of("#include <cooperative_groups.h>\n"
                             "__global__ void k() { cooperative_groups::this_grid().sync(); }")),
      "cancelled safely");
  const Image finished = build(Input::cuda("__global__ void k() {}"), Target("sm_80"));
  EXPECT_ERROR(BuildError,
               with_progress(build(Input::bytes(finished.cubin(), "k.cubin"), Target("sm_80"))),
               "k.cubin holds no PTX");
}

TEST_P(Instrumenting, TakesOldHandWrittenPtx) {
  const Input input = Input::ptx(R"(.version 4.2
    .target sm_52
    .address_size 64
    .visible .entry k() { .reg .pred %p; .reg .u32 %r; mov.u32 %r, %tid.x; setp.eq.u32 %p, %r, 0; @%p exit; })");
  const Progress progress(device(), 9);
  device()
      .load(with_progress(build(input, device().target())))
      .kernel()
      .launch({.grid = 9, .block = 40}, progress);
  progress.wait();
  EXPECT_EQ(progress.done(), 9U);
}

}  // namespace
}  // namespace cukiln::test
