// Streams that other code captures, with the driver's calls and its strictest mode.

#include <cukiln/algorithms.hpp>
#include <cukiln/cukiln.hpp>

#include <future>

#include "runtime/device/context.hpp"
#include "runtime/kernels.hpp"

namespace cukiln::test {
namespace {

class Captures : public WithKernels {
 protected:
  void SetUp() override {
    WithKernels::SetUp();
    if (IsSkipped()) return;
    api().cuCtxPushCurrent(device().native());
    api().cuStreamCreate(&native_, CU_STREAM_NON_BLOCKING);
  }
  void TearDown() override {
    if (native_ == nullptr) return;
    drop_graph();
    api().cuStreamDestroy(native_);
    CUcontext popped = nullptr;
    api().cuCtxPopCurrent(&popped);
    device().wait();
  }

  static driver::Checked api() { return driver::Checked(table()); }

  void begin() const { api().cuStreamBeginCapture(native_, CU_STREAM_CAPTURE_MODE_GLOBAL); }
  /// Throws if anything has invalidated the capture.
  void end() {
    CUgraph graph = nullptr;
    api().cuStreamEndCapture(native_, &graph);
    drop_graph();
    api().cuGraphInstantiateWithFlags(&exec_, graph, 0);
    api().cuGraphDestroy(graph);
  }
  void replay() const {
    api().cuGraphLaunch(exec_, native_);
    api().cuStreamSynchronize(native_);
  }
  void drop_graph() {
    if (exec_ != nullptr) api().cuGraphExecDestroy(std::exchange(exec_, nullptr));
  }

  /// Allocates, copies, loads, launches, waits and drops, on streams that no one captures.
  static void use_the_device(int turn) {
    const Stream own(device());
    const HostBuffer<int> pinned = device().allocate_host<int>(4);
    const Buffer<int> values = device().upload(counting(4), own);
    const auto borrowed =
        Buffer<int>::borrow(device(), values.pointer(), 4, std::make_shared<int>());
    device().kernel([turn](Pointer<int> to) { to[0] = turn; }).launch({.stream = own}, borrowed);
    values.download(pinned, own);
    own.record().wait();
    EXPECT_EQ(pinned[0], turn);
    EXPECT_EQ(borrowed.download()[3], 3);
    EXPECT_GT(device().free_bytes(), 0U);
  }

  CUstream native_ = nullptr;
  CUgraphExec exec_ = nullptr;
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Captures);

// The CPU device must be as strict as a GPU, or the other tests would prove nothing.
TEST_P(Captures, AreInvalidatedByTheDriversUnsafeCalls) {
  const std::vector<std::function<CUresult()>> calls{
      [] {
        CUdeviceptr address = 0;
        return table().cuMemAlloc(&address, 1);
      },
      [&] { return table().cuStreamQuery(native_); },
      [&] { return table().cuStreamSynchronize(native_); },
      [] { return table().cuCtxSynchronize(); }};
  for (const auto& call : calls) {
    begin();
    EXPECT_EQ(call(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    EXPECT_ERROR(DeviceError, end(), "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED");
  }
}

TEST_P(Captures, RecordLaunchesLambdasCopiesAndAlgorithms) {
  constexpr int n = 5000;
  const HostBuffer<int> amount = device().allocate_host<int>(1),
                        total = device().allocate_host<int>(1);
  begin();
  {
    const Stream stream = Stream::borrow(device(), native_);
    const Buffer<int> values = device().upload(counting(n), stream),
                      on_device = device().upload(amount, stream),
                      sum = device().allocate<int>(1, stream);
    compiled("__global__ void k(int* x) { x[0] = 7; }").launch({.stream = stream}, values);
    device().parallel_for(n, [&](auto i) { values[i] += on_device[0]; }, stream);
    reduce(device(), values, sum, 0, plus, stream);
    sum.download(total, stream);
  }
  end();
  EXPECT_EQ(total[0], 0);
  for (const int given : {1, 30}) {
    device().wait();
    for (int i = 0; i < 4; ++i)
      device().allocate<int>(n).fill(-1);  // It must not get their memory.
    amount[0] = given;
    replay();
    EXPECT_EQ(total[0], n * (n - 1) / 2 + 7 + n * given);
  }
}

TEST_P(Captures, TheGraphKeepsWhatItUsesUntilItIsDestroyed) {
  const Buffer<int> memory = device().zeros<int>(1);
  const Stream stream = Stream::borrow(device(), native_);
  auto owner = std::make_shared<int>();
  const std::weak_ptr<int> watched = owner;
  begin();
  Buffer<int>::borrow(device(), memory.pointer(), 1, std::move(owner)).fill(42, stream);
  end();
  replay();
  device().wait();
  EXPECT_FALSE(watched.expired());
  EXPECT_EQ(memory.download()[0], 42);
  drop_graph();
  // A GPU's driver lets go on a thread of its own.
  for (int i = 0; i < 5000 && !watched.expired(); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    device().wait();
  }
  EXPECT_TRUE(watched.expired());
}

TEST_P(Captures, TakeForksGraphsLoopsAndCallbacks) {
  const Kernel add = kernel("add");
  const Buffer<int> left = device().zeros<int>(1), value = device().zeros<int>(1);
  const Graph inner(device(),
                    [&](const Stream& stream) { add.launch({.stream = stream}, value, 2, 1); });
  const Stream stream = Stream::borrow(device(), native_);
  int calls = 0;
  begin();
  {
    const Stream branch = stream.fork();
    left.fill(4, branch);
    inner.launch(stream);
    stream.after(branch);
  }
  while_nonzero(stream, left, [&](const Stream& turn) {
    add.launch({.stream = turn}, value, 10, 1);
    add.launch({.stream = turn}, left, -1, 1);
  });
  stream.add_callback([&] { ++calls; });
  end();
  replay();
  replay();
  EXPECT_EQ(value.download()[0], 84);
  EXPECT_EQ(calls, 2);
}

TEST_P(Captures, WorkOnAStreamOfOursThatWasLent) {
  const Stream own(device());
  const Buffer<int> value = device().zeros<int>(1);
  const CUstream others = std::exchange(native_, own.native());
  begin();
  kernel("add").launch({.stream = own}, value, 21, 1);
  use_the_device(1);
  end();
  replay();
  kernel("add").launch({.stream = own}, value, 21, 1);
  EXPECT_EQ(value.download()[0], 42);
  native_ = others;
}

TEST_P(Captures, SurviveAllElseThatAnyThreadDoes) {
  const Stream stream = Stream::borrow(device(), native_);
  const Buffer<int> value = device().zeros<int>(1);
  begin();
  value.fill(42, stream);
  use_the_device(2);
  std::jthread([] {
    use_the_device(3);
    device().wait();
  }).join();
  end();
  replay();
  EXPECT_EQ(value.download()[0], 42);
}

TEST_P(Captures, SurviveAnotherThreadsPollsAsTheyBegin) {
  const Stream stream = Stream::borrow(device(), native_);
  begin();
  stream.record();  // From now on cukiln knows that this thread captures it.
  end();
  std::atomic<bool> has_ended = false;
  const std::jthread other([&] {
    for (int turn = 0; turn < 40; ++turn) use_the_device(turn % 2);
    has_ended = true;
  });
  while (!has_ended) {
    begin();
    ASSERT_NO_THROW(end());
  }
}

// NVIDIA's driver crashes if a record there races with the start of the next capture.
TEST_P(Captures, LeaveTheirStreamAloneOnOtherThreads) {
  const Stream stream = Stream::borrow(device(), native_);
  const auto reachable = [] { return runtime::state_of(device()).streams.in_reach().size(); };
  const auto from_afar = [&] { return std::async(std::launch::async, reachable).get(); };
  EXPECT_EQ(from_afar(), reachable());
  begin();
  stream.record();
  end();
  EXPECT_EQ(from_afar(), reachable() - 1);
  const Buffer<int> value = device().zeros<int>(1);
  value.fill(1, stream);
  EXPECT_EQ(from_afar(), reachable());
  stream.wait();
  EXPECT_EQ(from_afar(), reachable() - 1);
}

TEST_P(Captures, MemoryOfEarlierWorkOutlivesThem) {
  const Kernel copy = kernel("copy");
  const Buffer<int> out = device().zeros<int>(32);
  for (const bool is_stream_dropped : {false, true}) {
    std::optional stream = Stream::borrow(device(), native_);
    std::optional in = device().upload(counting(32, is_stream_dropped));
    const Gate gate(device(), *stream);
    copy.launch({.block = 32, .stream = *stream}, out, *in);
    begin();
    EXPECT_ERROR(ArgumentError, out.download(), "before its capture began");
    if (is_stream_dropped) stream.reset();
    in.reset();
    for (int i = 0; i < 4; ++i) device().allocate<int>(32).fill(-1);
    end();
    gate.open();
    EXPECT_EQ(out.download(), counting(32, is_stream_dropped));
  }
}

TEST_P(Captures, WhatCannotBeRecordedIsRefusedAndDoesNoHarm) {
  const Stream stream = Stream::borrow(device(), native_), busy(device());
  const Buffer<int> value = device().zeros<int>(1);
  const Event earlier = busy.record();
  earlier.wait();
  const Gate gate(device(), busy);
  begin();
  value.fill(42, stream);
  stream.after(earlier);
  EXPECT_ERROR(ArgumentError, stream.wait(), "only records");
  EXPECT_ERROR(ArgumentError, stream.is_done(), "only records");
  EXPECT_ERROR(ArgumentError, stream.record().wait(), "recorded in a capture");
  EXPECT_ERROR(ArgumentError, stream.after(busy), "outside the capture");
  EXPECT_ERROR(ArgumentError, value.download(stream), "HostBuffer");
  gate.open();
  end();
  replay();
  EXPECT_EQ(value.download()[0], 42);
}

}  // namespace
}  // namespace cukiln::test
