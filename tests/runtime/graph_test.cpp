#include <cukiln/graph.hpp>
#include <cukiln/lambda.hpp>

#include "runtime/device/context.hpp"
#include "runtime/kernels.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_WITH_KERNELS(Graphs);

TEST_P(Graphs, ReplayLaunchesLambdasFillsAndCopiesInOrder) {
  const Kernel add = kernel("add");
  const HostBuffer<int> in = device().allocate_host<int>(100),
                        out = device().allocate_host<int>(100);
  const Buffer<int> a = device().allocate<int>(100), b = device().zeros<int>(100);
  const Buffer<double> wide = device().allocate<double>(5);
  const Graph graph(device(), [&](const Stream& stream) {
    a.upload(in, stream);
    add.launch(cover(100, stream), a, 1, 100);
    device().parallel_for(100, [&](auto i) { a[i] *= 2; }, stream);
    b.copy_from(a, stream);
    b.slice(0, 2).fill(-1, stream);
    wide.fill(0.1, stream);
    b.download(out, stream);
  });
  EXPECT_THAT(b.download(), testing::Each(0));
  for (const int value : {3, 20}) {
    std::ranges::fill(in, value);
    graph.launch();
    EXPECT_EQ(b.download()[99], 2 * value + 2);
    EXPECT_THAT(out.slice(0, 3), testing::ElementsAre(-1, -1, 2 * value + 2));
  }
  EXPECT_THAT(wide.download(), testing::Each(0.1));
}

TEST_P(Graphs, TakeNewArgumentsWithoutBeingMadeAgain) {
  static int made = 0;
  static decltype(driver::Table::cuGraphInstantiateWithFlags) instantiate = nullptr;
  driver::Table counted = table();
  instantiate = std::exchange(counted.cuGraphInstantiateWithFlags,
                              [](auto... all) { return ++made, instantiate(all...); });
  made = 0;
  const Device own = runtime::open_device(counted, 0, {});
  const Kernel add = own.kernel(common_kernels(), "add");
  const Buffer<int> first = own.zeros<int>(600), second = own.zeros<int>(600);
  Buffer<int> values = first;
  int amount = 1, count = 10, rounds = 1;
  const auto body = [&](const Stream& stream) {
    for (int i = 0; i < rounds; ++i) add.launch(cover(count, stream), values, amount, count);
    own.parallel_for(count, [&](auto i) { values[i] += 10 * amount; }, stream);
  };
  const Graph graph(own, body);
  graph.launch();
  values = second, amount = 2, count = 600;
  graph.update(body);
  graph.launch();
  EXPECT_EQ(first.download()[9], 11);
  EXPECT_THAT(second.download(), testing::Each(22));
  EXPECT_EQ(made, 1);

  rounds = 3;
  graph.update(body);
  graph.launch();
  EXPECT_EQ(graph.size(), 4U);
  EXPECT_THAT(second.download(), testing::Each(48));
}

TEST_P(Graphs, KeepAliveWhatTheyUseAndMayBeDroppedWhileQueued) {
  const Buffer<int> out = device().zeros<int>(32);
  std::optional<Graph> graph(std::in_place, device(), [&](const Stream& stream) {
    compiled(
        "__device__ int one = 1; __global__ void k(int* to, const int* a) { to[threadIdx.x] = "
        "a[threadIdx.x] + one; }")
        .launch({.block = 32, .stream = stream}, out, device().upload(counting(32), stream));
  });
  device().wait();
  const Stream stream(device());
  const Gate gate(device(), stream);
  graph->launch(stream);
  graph.reset();
  for (int i = 0; i < 8; ++i) device().allocate<int>(32).fill(-1);
  gate.open();
  EXPECT_EQ(out.download(), counting(32, 1));
}

TEST_P(Graphs, RunAfterTheirEarlierLaunchesOnAnyStream) {
  const Kernel add = kernel("add"), copy = kernel("copy");
  const Stream held(device()), other(device());
  for (const int later_steps : {1, 2}) {  // With 2, the driver's graph is made anew.
    const Buffer<int> value = device().zeros<int>(1), seen = device().zeros<int>(1);
    int steps = 1;
    const auto body = [&](const Stream& stream) {
      for (int i = 0; i < steps; ++i) add.launch({.stream = stream}, value, 1, 1);
    };
    const Graph graph(device(), body);
    const Gate gate(device(), held);
    graph.launch(held);
    const std::jthread opener = open_soon(gate);
    steps = later_steps;
    graph.update(body);
    graph.launch(other);
    copy.launch({.stream = other}, seen, value);
    EXPECT_EQ(seen.download()[0], 1 + later_steps);
  }
}

TEST_P(Graphs, NestAndMayBeEmpty) {
  const Kernel add = kernel("add");
  const Buffer<int> value = device().zeros<int>(1);
  const Graph empty(device(), [](const Stream&) {});
  const Graph inner(device(),
                    [&](const Stream& stream) { add.launch({.stream = stream}, value, 21, 1); });
  empty.launch();
  Graph(device(), [&](const Stream& stream) {
    for (const Graph& part : {inner, empty, inner}) part.launch(stream);
  }).launch();
  EXPECT_EQ(value.download()[0], 42);
}

TEST_P(Graphs, RecordCooperativeLaunches) {
  const Kernel both = compiled(R"(#include <cooperative_groups.h>
    __global__ void k(int* x) {
      x[blockIdx.x] = 21;
      cooperative_groups::this_grid().sync();
      if (blockIdx.x == 0) x[2] = x[0] + x[1];
    })");
  const Buffer<int> values = device().zeros<int>(3);
  Graph(device(), [&](const Stream& stream) {
    both.launch({.grid = 2, .stream = stream, .cooperative = true}, values);
  }).launch();
  EXPECT_EQ(values.download()[2], 42);
}

TEST_P(Graphs, RefuseWhatCannotBeReplayedAndStayAsTheyWere) {
  const Buffer<int> value = device().zeros<int>(1);
  Stream escaped;
  const Graph graph(device(), [&](const Stream& stream) { value.fill(42, escaped = stream); });
  EXPECT_ERROR(ArgumentError, value.fill(1, escaped), "recording has ended");
  EXPECT_ERROR(ArgumentError, graph.update([](const Stream& s) { s.wait(); }), "only records");
  EXPECT_ERROR(ArgumentError, graph.update([](const Stream& s) { s.record(); }), "only records");
  EXPECT_ERROR(ArgumentError, graph.update([&](const Stream& s) { value.download(s); }),
               "HostBuffer");
  EXPECT_ERROR(ArgumentError,
               graph.update([&](const Stream& s) { kernel("poke").launch({.stream = s}, 1.5); }),
               "int*");
  graph.launch();
  EXPECT_EQ(value.download()[0], 42);
}

}  // namespace
}  // namespace cukiln::test
