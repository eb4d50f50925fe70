// Memory, streams and contexts that others own.

#include <cukiln/graph.hpp>

#include <functional>
#include <latch>
#include <random>
#include <span>

#include "runtime/device/context.hpp"
#include "runtime/kernels.hpp"
#include "support/scratch.hpp"
#include "support/shared_library.hpp"

namespace cukiln::test {
namespace {

using testing::Each;

/// Host memory that is released with the last copy of this.
struct HostArray {
  std::span<int> values;
  std::shared_ptr<const void> owner;
};

class Ownership : public WithKernels {
 protected:
  enum class Kind { pageable, others_pinned, others_managed, pinned, managed, registered, own };
  static constexpr std::array foreign_kinds{Kind::pageable,       Kind::others_pinned,
                                            Kind::others_managed, Kind::pinned,
                                            Kind::managed,        Kind::registered};

  static const Device& other() {
    if (is_gpu()) {
      static const Device gpu = Device::gpu(0, {.private_context = true});
      return gpu;
    }
    static const Device cpu = Device::cpu({.private_context = true});
    return cpu;
  }

  static HostArray host_array(Kind kind, std::size_t count) {
    if (kind == Kind::own) return held(device().allocate_host<int>(count));
    if (kind == Kind::others_pinned) return held(other().allocate_host<int>(count));
    if (kind == Kind::others_managed) return held(other().allocate_managed<int>(count));
    const runtime::Context::Current current(runtime::state_of(device()));
    const std::size_t bytes = count * sizeof(int);
    if (kind == Kind::pinned) {
      void* memory = nullptr;
      EXPECT_EQ(table().cuMemHostAlloc(&memory, bytes, 0), CUDA_SUCCESS);
      return freed_by(table().cuMemFreeHost, memory, count);
    }
    if (kind == Kind::managed) {
      CUdeviceptr address = 0;
      EXPECT_EQ(table().cuMemAllocManaged(&address, bytes, CU_MEM_ATTACH_GLOBAL), CUDA_SUCCESS);
      return freed_by(
          [](void* memory) { return table().cuMemFree(reinterpret_cast<CUdeviceptr>(memory)); },
          reinterpret_cast<void*>(address), count);
    }
    if (kind == Kind::pageable || !is_gpu()) return held(std::vector<int>(count));
    void* memory = std::aligned_alloc(page, (bytes / page + 1) * page);
    EXPECT_EQ(call_driver("cuMemHostRegister_v2", memory, bytes, 0U), 0);
    return freed_by(
        [](void* registered) {
          call_driver("cuMemHostUnregister", registered);
          std::free(registered);
        },
        memory, count);
  }

  /// For what only NVIDIA's driver has.
  template <class... Args>
  static int call_driver(const char* name, Args... arguments) {
    int (*function)(Args...) = nullptr;
    return SharedLibrary("libcuda.so.1").find(function, name) ? function(arguments...) : -1;
  }

  static Stream per_thread() { return Stream::borrow(device(), CU_STREAM_PER_THREAD); }

  static void on_another_thread(const std::function<void()>& work) { std::jthread(work).join(); }

  static constexpr std::size_t page = 1 << 16;

 private:
  template <class Range>
  static HostArray held(Range range) {
    const auto owner = std::make_shared<Range>(std::move(range));
    return {*owner, owner};
  }

  static HostArray freed_by(const std::function<void(void*)>& free, void* memory,
                            std::size_t count) {
    const auto release = [free, owner = device()](void* start) {
      const runtime::Context::Current current(runtime::state_of(owner));
      free(start);
    };
    return {{static_cast<int*>(memory), count}, std::shared_ptr<void>(memory, release)};
  }
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Ownership);

TEST_P(Ownership, MemoryThatIsNoHostBufferOfTheDeviceIsTheCallersAgainWhenACopyReturns) {
  const Stream stream(device());
  const Buffer<int> line = device().zeros<int>(37 * 11);
  const Buffer2D<int> rows = device().allocate_2d<int>(37, 11);
  const auto try_with = [&](const auto& buffer, Kind kind, int value) {
    const HostArray host = host_array(kind, line.size());
    std::ranges::fill(host.values, value);
    {
      const Gate gate(device(), stream);
      const std::jthread opener = open_soon(gate);
      buffer.upload(host.values, stream);
      std::ranges::fill(host.values, -1);
    }
    const Gate gate(device(), stream);
    const std::jthread opener = open_soon(gate);
    buffer.download(host.values, stream);
    EXPECT_EQ(std::ranges::count(host.values, value), 37 * 11) << static_cast<int>(kind);
  };
  for (int value = 1; const Kind kind : foreign_kinds) {
    try_with(line, kind, value);
    try_with(rows, kind, value++);
  }
}

TEST_P(Ownership, AnotherDevicesHostBufferMayBeDroppedBehindAHeldStream) {
  const Stream stream(device());
  const Buffer<int> values = device().zeros<int>(1000);
  HostBuffer<int> pinned = other().allocate_host<int>(1000);
  std::ranges::fill(pinned, 5);
  const Gate gate(device(), stream);
  values.upload(pinned, stream);
  std::ranges::fill(pinned, 9);
  const std::jthread opener = open_soon(gate);  // Freeing pinned memory may wait for a whole GPU.
  pinned = {};
  EXPECT_THAT(values.download(), Each(5));
}

TEST_P(Ownership, AnUploadSeesWhatEarlierWorkWritesToAnotherDevicesHostBuffer) {
  const Stream producer(other()), consumer(device());
  const Buffer<int> from = other().upload(counting(100)), to = device().zeros<int>(100);
  const HostBuffer<int> pinned = other().allocate_host<int>(100);
  const Gate gate(other(), producer);
  from.download(pinned, producer);
  consumer.after(producer);
  const std::jthread opener = open_soon(gate);
  to.upload(pinned, consumer);
  EXPECT_EQ(to.download(), counting(100));
}

TEST_P(Ownership, CopiesWithTheDevicesOwnHostBufferWaitForNothing) {
  const Stream stream(device());
  const Buffer<int> values = device().zeros<int>(100);
  const HostBuffer<int> in = device().allocate_host<int>(100),
                        out = device().allocate_host<int>(100);
  const Gate gate(device(), stream);
  values.upload(in, stream);
  values.download(out, stream);
  std::ranges::fill(in, 7);
  gate.open();
  stream.wait();
  EXPECT_THAT(out, Each(7));
}

TEST_P(Ownership, MemoryThatIsRegisteredInPartsIsCopiedWhole) {
  if (!is_gpu()) GTEST_SKIP() << "needs a GPU: the CPU device registers no memory";
  const runtime::Context::Current current(runtime::state_of(device()));
  const std::size_t third = page / sizeof(int), count = 3 * third;
  const std::unique_ptr<int, void (*)(void*)> memory(
      static_cast<int*>(std::aligned_alloc(page, 3 * page)), std::free);
  const std::span host(memory.get(), count);
  const Stream stream(device());
  const auto try_with = [&](const auto& buffer, int first) {
    std::iota(host.begin(), host.end(), first);
    const Gate gate(device(), stream);
    const std::jthread opener = open_soon(gate);
    EXPECT_NO_THROW(buffer.upload(host, stream));
    std::ranges::fill(host, -1);
    EXPECT_NO_THROW(buffer.download(host, stream));
    EXPECT_TRUE(std::ranges::equal(host, counting(count, first)));
  };
  const Buffer<int> line = device().zeros<int>(count);
  const Buffer2D<int> rows = device().allocate_2d<int>(48, count / 48);
  for (const std::vector<int>& parts : {std::vector{0}, {1}, {2}, {0, 1, 2}}) {
    SCOPED_TRACE(testing::PrintToString(parts));
    for (const int part : parts)
      ASSERT_EQ(call_driver("cuMemHostRegister_v2", &host[part * third], page, 0U), 0);
    try_with(line, parts.back() + 10 * parts.front());
    try_with(rows, parts.back() + 10 * parts.front());
    for (const int part : parts) call_driver("cuMemHostUnregister", &host[part * third]);
  }
}

TEST_P(Ownership, WorkOnAPerThreadStreamIsWaitedForByOtherThreads) {
  const Kernel add = kernel("add");
  const Stream unrelated(device());
  const std::vector<std::function<int(const Buffer<int>&, const Stream&)>> ways{
      [](auto& value, auto&) { return value.download()[0]; },
      [](auto& value, auto& stream) { return value.download(stream)[0]; },
      [&](auto& value, auto& stream) {
        while (!stream.is_done()) std::this_thread::yield();
        return value.download(unrelated)[0];
      }};
  for (std::size_t way = 0; way < ways.size(); ++way) {
    for (const bool borrows_here : {false, true}) {
      const Buffer<int> value = device().zeros<int>(1);
      Stream stream = borrows_here ? per_thread() : Stream();
      std::latch queued(1), looked(1);
      const std::jthread worker([&] {
        if (!borrows_here) stream = per_thread();
        const Gate gate(device(), stream);
        const std::jthread opener = open_soon(gate);
        add.launch({.stream = stream}, value, 42, 1);
        queued.count_down();
        looked.wait();  // Its exit might wait for the stream, and so hide a fault.
      });
      queued.wait();
      EXPECT_EQ(ways[way](value, stream), 42) << way << borrows_here;
      looked.count_down();
    }
  }
}

TEST_P(Ownership, PerThreadStreamsOfTwoThreadsRunSideBySide) {
  const Kernel add = kernel("add");
  const Buffer<int> value = device().zeros<int>(1);
  const Stream own = per_thread();
  EXPECT_EQ(own.native(), CU_STREAM_PER_THREAD);
  const Gate gate(device(), own);
  on_another_thread([&] {
    const Stream stream = per_thread();
    add.launch({.stream = stream}, value, 42, 1);
    EXPECT_EQ(value.download()[0], 42);
  });
  EXPECT_FALSE(own.is_done());
}

TEST_P(Ownership, ALenderMayDestroyItsStreamWhileAnotherThreadIsAboutToWaitForIt) {
  const Kernel add = kernel("add");
  const Buffer<int> values = device().zeros<int>(2);
  const runtime::Context::Current current(runtime::state_of(device()));
  CUstream native = nullptr;
  ASSERT_EQ(table().cuStreamCreate(&native, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  const Stream held(device());
  Stream borrowed = Stream::borrow(device(), native);
  const Gate gate(device(), held);
  add.launch({.stream = held}, values, 1, 1);
  add.launch({.stream = borrowed}, values.slice(1), 2, 1);
  borrowed.wait();
  const std::jthread reader([&] { EXPECT_EQ(values.download(), counting(2, 1)); });
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  borrowed = {};
  table().cuStreamDestroy(native);
  gate.open();
}

TEST_P(Ownership, ABorrowedPrimaryContextIsTheDeviceThatIsOpenedLater) {
  in_new_process([] {
    const driver::Table& api = is_gpu() ? driver::system().table : cpu::table();
    CUcontext primary = nullptr;
    ASSERT_EQ(api.cuDevicePrimaryCtxRetain(&primary, 0), CUDA_SUCCESS);
    const Device borrowed =
        is_gpu() ? Device::borrow(primary) : runtime::borrow_device(api, primary);
    const Buffer<int> values = borrowed.upload({1});
    const Device opened = Device::named(GetParam());
    EXPECT_EQ(opened, borrowed);
    api.cuDevicePrimaryCtxRelease(0);  // What was opened does not depend on the lender.
    opened.kernel(common_kernels(), "add").launch({.stream = Stream(borrowed)}, values, 41, 1);
    EXPECT_EQ(values.download()[0], 42);
  });
}

// Each step changes a buffer and a plain vector alike, on any kind of stream, from either of two
// threads, with any kind of host memory. Kernels that dawdle keep the device behind the host.
TEST_P(Ownership, RandomProgramsGiveWhatTheyWouldOneStepAtATime) {
  constexpr int count = 3000;
  const Kernel add = kernel("add"), dawdle = compiled(R"(__global__ void k() {
    for (long long start = clock64(); clock64() - start < 500000;) {} })");
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    std::vector<int> model(count);
    const Buffer<int> values = device().zeros<int>(count);
    std::vector streams{Stream(device()), device().default_stream(), per_thread(),
                        Stream::borrow(device(), nullptr), Stream()};
    on_another_thread([&] { streams.back() = per_thread(); });
    int adds = 1;
    const auto body = [&](const Stream& stream) {
      dawdle.launch({.stream = stream});
      for (int i = 0; i < adds; ++i) add.launch(cover(count, stream), values, 1, count);
    };
    const Graph graph(device(), body);
    const auto add_to_model = [&](int amount) {
      for (int& value : model) value += amount;
    };
    std::vector<HostArray> kept;  // Freeing the driver's own memory would wait for the device.
    std::size_t last = 0;
    const auto step = [&](int number) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", step " << number);
      const std::size_t chosen = random() % streams.size();
      const Stream stream = streams[chosen];
      if (chosen != last) stream.after(streams[std::exchange(last, chosen)]);
      dawdle.launch({.stream = stream});
      const auto kind = static_cast<Kind>(random() % (foreign_kinds.size() + 1));
      const HostArray host = host_array(kind, count);
      if (kind >= Kind::pinned && kind != Kind::own) kept.push_back(host);
      switch (random() % 5) {
        case 0:
          std::ranges::copy(model = counting(count, number), host.values.begin());
          values.upload(host.values, stream);
          if (kind != Kind::own) std::ranges::fill(host.values, -1);
          break;
        case 1:
          values.download(host.values, stream);
          if (kind == Kind::own) stream.wait();
          EXPECT_TRUE(std::ranges::equal(host.values, model));
          break;
        case 2:
          add.launch(cover(count, stream), values, number, count);
          add_to_model(number);
          if (chosen == 0 || random() % 2 == 0) break;
          EXPECT_TRUE(values.download() == model);
          break;
        case 3:
          graph.launch(stream);
          add_to_model(adds);
          adds = static_cast<int>(1 + random() % 2);
          graph.update(body);
          graph.launch(streams[last = random() % streams.size()]);
          add_to_model(adds);
          break;
        default:
          if (last != 0) streams[0] = Stream(device());
      }
    };
    for (int number = 0; number < 40; ++number) {
      random() % 3 == 0 ? on_another_thread([&] { step(number); }) : step(number);
    }
    EXPECT_TRUE(values.download() == model) << seed;
  }
}

}  // namespace
}  // namespace cukiln::test
