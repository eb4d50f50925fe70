#include <cukiln/cukiln.hpp>

#include <malloc.h>

#include <map>
#include <thread>

#include "runtime/device/context.hpp"
#include "runtime/kernels.hpp"

namespace cukiln::test {
namespace {

/// A driver whose nth call fails, and which counts what is made and not yet released.
struct Flaky {
  static inline driver::Table real;
  static inline std::mutex mutex;
  static inline int calls_to_failure = 0;
  static inline std::string failed;
  static inline std::map<std::string_view, int> balance;

  template <class Call>
  static CUresult call(std::string_view name, Call real_call) {
    static const std::map<std::string_view, std::string_view> makers{
        {"cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxRetain"},
        {"cuCtxPopCurrent", "cuCtxPushCurrent"},
        {"cuMemFree", "cuMemAlloc"},
        {"cuMemFreeAsync", "cuMemAllocFromPoolAsync"},
        {"cuMemFreeHost", "cuMemHostAlloc"},
        {"cuMemPoolDestroy", "cuMemPoolCreate"},
        {"cuStreamDestroy", "cuStreamCreate"},
        {"cuEventDestroy", "cuEventCreate"},
        {"cuLinkDestroy", "cuLinkCreate"},
        {"cuModuleUnload", "cuModuleLoadDataEx"},
        {"cuArrayDestroy", "cuArray3DCreate"},
        {"cuSurfObjectDestroy", "cuSurfObjectCreate"},
        {"cuTexObjectDestroy", "cuTexObjectCreate"},
        {"cuMemHostUnregister", "cuMemHostRegister"},
        {"cuMemAddressFree", "cuMemAddressReserve"},
        {"cuMemRelease", "cuMemCreate"},
        {"cuMemUnmap", "cuMemMap"},
        {"cuGraphDestroy", "cuGraphCreate"},
        {"cuGraphExecDestroy", "cuGraphInstantiateWithFlags"}};
    if (name == "cuMemAllocManaged") name = "cuMemAlloc";
    const auto released = makers.find(name);
    const bool is_maker =
        std::ranges::any_of(makers, [&](const auto& pair) { return pair.second == name; });
    const std::lock_guard lock(mutex);
    const bool fails = --calls_to_failure == 0;
    if (fails) failed = name;
    // What a failed release leaves is the driver's doing.
    if (fails && released == makers.end()) return CUDA_ERROR_UNKNOWN;
    const CUresult status = real_call();
    if (status == CUDA_SUCCESS && is_maker) ++balance[name];
    if (status == CUDA_SUCCESS && released != makers.end()) --balance[released->second];
    return fails ? CUDA_ERROR_UNKNOWN : status;
  }

  static CUresult forward(auto function, auto... all) { return function(all...); }

  static driver::Table wrap(const driver::Table& table) {
    driver::Table wrapped = real = table;
#define CU_FUNCTION(need, name, ...)                                \
  wrapped.name = [](auto... all) {                                  \
    return call(#name, [&] { return forward(real.name, all...); }); \
  };
#include "driver/api.def"
    return wrapped;
  }
};

const Input& work() {
  static const Input input = Input::cuda(R"(
    #include <cukiln/progress.cuh>
    __device__ int one = 1;
    __global__ void spin(cukiln::Progress progress, int* out, int amount) {
      progress.advance();
      while (!progress.cancelled()) {}
      out[threadIdx.x] += amount * one;
    })");
  return input;
}

/// Uses each kind of object, and gives 42.
int use_everything(const Device& device, const Image& image) {
  const Kernel spin = device.load(image).kernel();
  const Stream first(device), second(device);
  const Progress progress(device, 1);
  progress.cancel();
  const Buffer<int> values = device.upload({2}, first);
  const HostBuffer<int> result = device.allocate_managed<int>(1);
  const Texture texture(device.allocate_2d<float>(4, 4));
  const Array<int> texels(device, {1});
  texels.copy_from(values, first);
  const Surface surface(texels);
  const GrowableBuffer<int> growable(device, 1);
  growable.grow_to(1);
  std::vector<int> ordinary(1);
  device.register_host(ordinary, nullptr);
  int amount = 1;
  const auto body = [&](const Stream& stream) {
    spin.launch({.stream = stream}, progress, values, amount);
    values.download(result, stream);
    device.zeros<int>(1, stream);
  };
  const Graph graph(device, body);
  amount = 40;
  graph.update(body);
  second.after(first);
  graph.launch(second);
  progress.wait([](auto, auto) {}, 1000);
  device.wait();
  return result[0];
}

CUKILN_TEST_WITH_KERNELS(Leaks);

TEST_P(Leaks, NoneWhenEachDriverCallFailsInTurn) {
  const Image image = build(work(), device().target());
  const driver::Table flaky = Flaky::wrap(table());
  const LogHook former = set_log_hook([](LogLevel, std::string_view) {});
  int errors = 0;
  for (int nth = 1; nth == 1 || !Flaky::failed.empty(); ++nth) {
    Flaky::calls_to_failure = nth;
    Flaky::failed.clear();
    Flaky::balance.clear();
    try {
      EXPECT_EQ(use_everything(runtime::open_device(flaky, 0, {}), image), 42) << Flaky::failed;
    } catch (const Error&) {
      ++errors;
    }
    for (const auto& [maker, count] : Flaky::balance) {
      EXPECT_EQ(count, 0) << maker << ", after call " << nth << " failed: " << Flaky::failed;
    }
  }
  set_log_hook(former);
  EXPECT_GT(errors, 50);
}

void build_launch_cancel_and_destroy(const Device& device, int amount) {
  const Kernel spin = device.kernel(work(), "", {.defines = {{"VARIANT", amount % 4}}});
  const Stream stream(device);
  const Progress progress(device, 32);
  const Buffer<int> values = device.upload(counting(1 << 16), stream);
  const Graph graph(device, [&](const Stream& recording) {
    device.parallel_for(32, [&](auto i) { values[i] += amount; }, recording);
  });
  spin.launch({.block = 32, .stream = stream}, progress, values, amount);
  std::this_thread::sleep_for(std::chrono::microseconds(200));
  progress.cancel();
  graph.launch(stream);
  if (amount % 2 == 0) return;  // It is all dropped while in use.
  EXPECT_EQ(values.slice(0, 32).download(), counting(32, 2 * amount));
  EXPECT_EQ(progress.done(), 32U);
}

TEST_P(Leaks, NoneWhenSixteenThreadsWorkAtOnce) {
  // Blocks that the allocator has handed out; the sanitizers, which replace it, check for
  // themselves.
  const auto host_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const auto round = [] {
    std::vector<std::jthread> threads(16);
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        for (int i = 0; i < 8; ++i) build_launch_cancel_and_destroy(device(), i);
      });
    }
    threads.clear();
    device().wait();
  };
  for (int i = 0; i < 3; ++i) round();
  const std::size_t host_before = host_bytes();
  // Other processes take a GPU's memory too, but a leak would show in every round.
  std::int64_t least_lost = INT64_MAX;
  for (int i = 0; i < 5; ++i) {
    const std::size_t free_before = device().free_bytes();
    round();
    least_lost =
        std::min(least_lost, static_cast<std::int64_t>(free_before - device().free_bytes()));
  }
  // A buffer lost in each of the 640 turns would be 160 MiB, and a module or a progress 4 MiB.
  EXPECT_LT(host_bytes(), host_before + (2 << 20));
  EXPECT_LE(least_lost, (8 << 20) / 5);
}

}  // namespace
}  // namespace cukiln::test
