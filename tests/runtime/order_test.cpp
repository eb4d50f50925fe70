#include <thread>

#include "runtime/device/context.hpp"
#include "runtime/kernels.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_WITH_KERNELS(Order);

TEST_P(Order, ADownloadWaitsForEveryStreamThatUsedTheBuffer) {
  const Kernel add = kernel("add");
  const Buffer<int> values = device().zeros<int>(5);
  const Stream held(device());
  const Gate gate(device(), held);
  for (int i = 0; i < 5; ++i) {
    const Stream stream(device());  // It is gone before its work is done.
    if (i == 4) stream.after(held);
    add.launch({.stream = stream}, values.slice(i), i, 1);
  }
  const std::jthread opener = open_soon(gate);
  EXPECT_EQ(values.download(), counting(5));
}

TEST_P(Order, ADownloadWaitsForNoOtherStream) {
  const Buffer<int> values = device().upload({42});
  const Gate gate(device(), device().default_stream());
  EXPECT_EQ(values.download()[0], 42);
  EXPECT_EQ(device().upload({7}).download()[0], 7);
}

TEST_P(Order, OnceItsPointerIsTakenABufferWaitsForAllStreams) {
  const Kernel add = kernel("add");
  const Buffer<int> values = device().zeros<int>(1);
  const Stream stream(device());
  const Gate gate(device(), stream);
  add.launch({.stream = stream}, values.pointer(), 42, 1);
  const std::jthread opener = open_soon(gate);
  EXPECT_EQ(values.download()[0], 42);
}

TEST_P(Order, WhatALaunchUsesMayBeDroppedAtOnceAndWithoutWaiting) {
  const Stream first(device()), second(device());
  const Buffer<int> out = device().zeros<int>(64);
  std::optional copy = compiled(R"(__device__ int zero;
    __global__ void k(int* to, const int* a, const int* b) {
      to[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x] + zero;
    })");
  std::optional from = device().upload(counting(32));
  std::optional mapped = device().allocate_host<int>(32);
  const Gate gate(device(), first);
  second.after(first);
  copy->launch({.block = 32, .stream = first}, out, *from, *mapped);
  copy->launch({.block = 32, .stream = second}, out.slice(32), *from, *mapped);
  copy.reset();
  from.reset();
  mapped.reset();
  for (int i = 0; i < 8; ++i) device().allocate<int>(32).fill(-1);  // It would reuse the memory.
  gate.open();
  EXPECT_EQ(out.slice(0, 32).download(), counting(32));
  EXPECT_EQ(out.slice(32).download(), counting(32));
}

TEST_P(Order, ABorrowedStreamMayBeDestroyedWhileItHasWork) {
  const Kernel add = kernel("add");
  const Buffer<int> values = device().zeros<int>(1);
  const runtime::Context::Current current(runtime::state_of(device()));
  CUstream native = nullptr;
  ASSERT_EQ(table().cuStreamCreate(&native, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  const Gate gate(device(), Stream::borrow(device(), native));
  add.launch({.stream = Stream::borrow(device(), native)}, values, 42, 1);
  table().cuStreamDestroy(native);
  const std::jthread opener = open_soon(gate);
  EXPECT_EQ(values.download()[0], 42);
}

}  // namespace
}  // namespace cukiln::test
