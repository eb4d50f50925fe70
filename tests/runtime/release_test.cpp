// When what has been dropped is released, and what that costs.

#include "runtime/device/context.hpp"
#include "runtime/kernels.hpp"

namespace cukiln::test {
namespace {

/// A driver that counts the polls, and whose memory can run out.
struct Watched {
  static inline driver::Table real;
  static inline std::atomic<std::size_t> polls = 0;
  static inline std::atomic<bool> is_full = false;

  static Device open(const driver::Table& table) {
    driver::Table wrapped = real = table;
    wrapped.cuStreamQuery = [](auto stream) { return ++polls, real.cuStreamQuery(stream); };
    wrapped.cuEventQuery = [](auto event) { return ++polls, real.cuEventQuery(event); };
    wrapped.cuMemAllocFromPoolAsync = [](auto... all) {
      return is_full ? CUDA_ERROR_OUT_OF_MEMORY : real.cuMemAllocFromPoolAsync(all...);
    };
    wrapped.cuMemHostAlloc = [](auto... all) {
      return is_full ? CUDA_ERROR_OUT_OF_MEMORY : real.cuMemHostAlloc(all...);
    };
    wrapped.cuMemFreeHost = [](auto memory) { return is_full = false, real.cuMemFreeHost(memory); };
    is_full = false;
    return runtime::open_device(wrapped, 0, {});
  }
};

/// A buffer that is never touched, and calls `released` in the end.
Buffer<char> borrowed(const Device& device, std::size_t bytes, void (*released)() = [] {}) {
  static char anywhere = 0;
  return Buffer<char>::borrow(device, DevicePointer(&anywhere), bytes,
                              std::shared_ptr<char>(&anywhere, [=](char*) { released(); }));
}

CUKILN_TEST_WITH_KERNELS(Releases);

TEST_P(Releases, AnOwnerIsKeptForTheWorkThatWasQueuedAndNoLater) {
  static bool is_released = false;
  is_released = false;
  const Stream first(device()), second(device()), later(device());
  const Gate first_gate(device(), first), second_gate(device(), second);
  borrowed(device(), 1, [] { is_released = true; });
  const Gate later_gate(device(), later);
  first_gate.open();
  first.wait();
  EXPECT_FALSE(is_released);
  second_gate.open();
  second.wait();
  EXPECT_TRUE(is_released);
}

TEST_P(Releases, DroppingMuchDoesNotLingerForABusyStream) {
  const Device own = Watched::open(table());
  HostBuffer<char> pinned = own.allocate_host<char>(65 << 20);
  const Gate gate(own, own.default_stream());
  Watched::polls = 0;
  borrowed(own, std::size_t{1} << 32);
  pinned = {};
  EXPECT_LT(Watched::polls, 10U);
}

TEST_P(Releases, AreCollectedBeforeMemoryIsSaidToHaveRunOut) {
  const Device own = Watched::open(table());
  const auto make_room = [] { Watched::is_full = false; };
  const auto allocates_after = [&](const Device& dropper, auto drop, auto allocate) {
    own.wait();
    const Gate gate(dropper, dropper.default_stream());
    drop();
    Watched::is_full = true;
    const std::jthread opener = open_soon(gate);
    EXPECT_EQ(allocate().size(), 5U);
  };
  const auto on_device = [&] { return own.allocate<int>(5); };
  const auto on_host = [&] { return own.allocate_host<int>(5); };
  allocates_after(own, [&] { borrowed(own, 1, make_room); }, on_device);
  allocates_after(device(), [&] { borrowed(device(), 1, make_room); }, on_device);
  allocates_after(own, [&] { own.allocate_host<int>(1); }, on_host);
  own.wait();
  Watched::is_full = true;
  EXPECT_ERROR(DeviceError, on_device(), "out of memory", "20 bytes");
  EXPECT_ERROR(DeviceError, on_host(), "pinned memory", "out of memory");
}

TEST(Growth, TenTimesTheStreamsAndDropsTakeTenTimesThePolls) {
  const auto polls_for = [](int count) {
    const Device own = Watched::open(cpu::table());
    const Kernel add = own.kernel(common_kernels(), "add");
    const Buffer<int> total = own.zeros<int>(count);
    std::vector<Stream> streams;
    streams.reserve(count);
    for (int i = 0; i < count; ++i) streams.emplace_back(own);
    const Stream held(own);
    const Gate gate(own, held);
    Watched::polls = 0;
    for (int i = 0; i < count; ++i) own.allocate_host<int>(1);
    for (int i = 0; i < count; ++i) {
      streams[i].after(held);
      add.launch({.stream = streams[i]}, total.slice(i), 1, 1);
    }
    borrowed(own, 1);
    for (int i = 0; i < count; ++i) own.allocate<int>(1);
    streams.clear();
    gate.open();
    EXPECT_THAT(total.download(), testing::Each(1));
    return Watched::polls.load();
  };
  EXPECT_LT(polls_for(1000), 15 * polls_for(100));
}

}  // namespace
}  // namespace cukiln::test
