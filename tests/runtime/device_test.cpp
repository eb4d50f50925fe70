#include <cukiln/cukiln.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <map>

#include "runtime/kernels.hpp"
#include "support/scratch.hpp"

namespace cukiln::test {
namespace {

CUKILN_TEST_WITH_KERNELS(Devices);

TEST_P(Devices, AreListedWithTheirLimits) {
  const std::vector<DeviceInfo> all = Device::list();
  const DeviceInfo& info = is_gpu() ? all.front() : all.back();
  EXPECT_EQ(info.id, is_gpu() ? "gpu:0" : "cpu");
  EXPECT_EQ(Device::named(info.id), device());
  EXPECT_EQ(info.max_threads_per_block, 1024);
  EXPECT_EQ(info.max_grid, Dim3(2147483647, 65535, 65535));
  EXPECT_EQ(info.warp_size, 32);
  EXPECT_GE(info.memory_bytes, device().free_bytes());
  EXPECT_EQ(device().target().capability(), info.capability);
  if (!is_gpu()) return;
  const CommandResult smi = run_command({"/bin/sh", "-c", "nvidia-smi -q"});
  EXPECT_TRUE(has_all(smi.output, {info.name, info.uuid, info.pci_bus_id}));
  EXPECT_ERROR(DeviceError, Device::gpu(99), "gpu:99");
}

TEST_P(Devices, UseThePrimaryContextUnlessAskedForAPrivateOne) {
  CUcontext primary = nullptr;
  ASSERT_EQ(table().cuDevicePrimaryCtxRetain(&primary, 0), CUDA_SUCCESS);
  table().cuDevicePrimaryCtxRelease(0);
  EXPECT_EQ(device().native(), primary);

  const Device own = Device::named(GetParam(), {.private_context = true});
  EXPECT_NE(own.native(), primary);
  const Buffer<int> values = own.upload({1});
  own.kernel(common_kernels(), "add").launch({}, values, 41, 1);
  EXPECT_EQ(values.download()[0], 42);
}

TEST_P(Devices, LeaveTheCallersContextAsItWas) {
  const Device own = Device::named(GetParam(), {.private_context = true});
  for (const CUcontext callers : {CUcontext{}, own.native()}) {
    if (callers != nullptr) table().cuCtxPushCurrent(callers);
    {
      const Stream stream(device());
      const Buffer<int> values = device().upload({1}, stream);
      kernel("add").launch({.stream = stream}, values, 41, 1);
      stream.record().wait();
      EXPECT_EQ(values.download()[0], 42);
    }
    CUcontext current = nullptr;
    table().cuCtxGetCurrent(&current);
    EXPECT_EQ(current, callers);
    if (callers != nullptr) table().cuCtxPopCurrent(&current);
  }
}

TEST_P(Devices, AStackLimitLetsRecursionGoDeep) {
  const Device own = Device::named(GetParam(), {.private_context = true});
  own.set_limit(Limit::stack_bytes, 32768);
  own.set_limit(Limit::pending_launches, 4096);
  own.set_limit(Limit::printf_buffer_bytes, 32 << 20);
  EXPECT_GE(own.limit(Limit::stack_bytes), 32768U);
  EXPECT_GE(own.limit(Limit::pending_launches), 4096U);
  EXPECT_GE(own.limit(Limit::printf_buffer_bytes), 32U << 20);
  const Buffer<int> out = own.zeros<int>(1);
  own.kernel(Input::cuda(R"(
    __device__ __noinline__ int sum(int n) { volatile int own = n; return n == 0 ? 0 : sum(n - 1) + own; }
    __global__ void k(int* out, int n) { *out = sum(n); })"))
      .launch({}, out, 300);
  EXPECT_EQ(out.download()[0], 300 * 301 / 2);
  EXPECT_ERROR(Error, own.set_limit(Limit::stack_bytes, std::size_t{1} << 40), "stack size");
}

TEST_P(Devices, OutliveTheirHandleWhileAnythingMadeFromThemDoes) {
  std::optional own = Device::named(GetParam(), {.private_context = true});
  const Kernel add = own->kernel(common_kernels(), "add");
  const Buffer<int> values = own->upload({1});
  own.reset();
  add.launch({}, values, 41, 1);
  EXPECT_EQ(values.download()[0], 42);
}

TEST_P(Devices, ReportUseAfterFork) {
  std::optional values = device().upload({1});
  std::optional add = kernel("add");
  const pid_t child = fork();
  if (child == 0) {
    EXPECT_ERROR(DeviceError, values->download(), "fork");
    EXPECT_ERROR(DeviceError, add->launch({}, *values, 1, 1), "fork");
    values.reset();
    add.reset();
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(values->download()[0], 1);
}

TEST_P(Devices, MayBeHeldByStaticsAtExit) {
  in_new_process(
      [] {
        // Made before the driver starts, so destroyed after it has shut down.
        static std::optional<std::tuple<Stream, Event, Kernel, Buffer<int>, HostBuffer<int>>> held;
        const Stream stream(device());
        held.emplace(stream, stream.record(), kernel("add"), device().upload({1}),
                     device().allocate_host<int>(1));
        kernel("add").launch({.stream = stream}, std::get<Buffer<int>>(*held), 1, 1);
      },
      "^$");
}

/// Gives what a move leaves behind.
template <class Handle>
Handle moved_from(Handle handle) {
  const Handle taken = std::move(handle);
  return handle;  // NOLINT(bugprone-use-after-move)
}

TEST_P(Devices, AHandleThatWasMovedFromIsAnError) {
  const Stream live(device());
  const Buffer<int> values = device().upload({1});
  const Device gone = moved_from(device());
  const Stream stream = moved_from(Stream(device()));
  const Event event = moved_from(live.record());
  const Graph graph = moved_from(Graph(device(), [](const Stream&) {}));
  const Progress progress = moved_from(Progress(device(), 1));
  const Texture texture = moved_from(Texture(device().allocate_2d<float>(1, 1)));
  const Kernel add = moved_from(kernel("add"));
  const std::multimap<std::string, std::function<void()>> uses{
      {"Device", [&] { gone.info(); }},
      {"Device", [&] { gone.wait(); }},
      {"Device", [&] { gone.default_stream(); }},
      {"Device", [&] { gone.allocate<int>(0); }},
      {"Device", [&] { gone.allocate_host<int>(1); }},
      {"Device", [&] { gone.kernel(common_kernels(), "add"); }},
      {"Device", [&] { gone.parallel_for(1, [](auto) {}); }},
      {"Device", [&] { Stream::borrow(gone, nullptr); }},
      {"Device", [&] { Buffer<int>::borrow(gone, values.pointer(), 1); }},
      {"Device", [&] { Stream(gone).wait(); }},
      {"Device", [&] { Progress(gone, 1).wait(); }},
      {"Device", [&] { Graph(gone, [](const Stream&) {}).launch(); }},
      {"Stream", [&] { stream.wait(); }},
      {"Stream", [&] { stream.is_done(); }},
      {"Stream", [&] { stream.record(); }},
      {"Stream", [&] { stream.after(live); }},
      {"Stream", [&] { live.after(stream); }},
      {"Event", [&] { event.wait(); }},
      {"Event", [&] { event.is_done(); }},
      {"Event", [&] { live.after(event); }},
      {"Event", [&] { live.record().seconds_since(event); }},
      {"Graph", [&] { graph.launch(); }},
      {"Graph", [&] { graph.update([](const Stream&) {}); }},
      {"Progress", [&] { progress.done(); }},
      {"Progress", [&] { progress.wait(); }},
      {"Progress", [&] { kernel("poke").launch({}, progress); }},
      {"Progress", [&] { device().launch({}, [&] { progress.advance(); }); }},
      {"Texture", [&] { kernel("poke").launch({}, texture); }},
      {"Texture", [&] { device().launch({}, [&] { texture.sample(0.0F, 0.0F); }); }},
      {"Kernel", [&] { add.launch({}); }},
      {"Kernel", [&] { add.launch(cover(1)); }},
      {"Kernel", [&] { add.module(); }}};
  for (const auto& use : uses) EXPECT_ERROR(ArgumentError, use.second(), use.first, "moved from");
  progress.cancel();
  EXPECT_FALSE(progress.is_cancelled());
}

TEST_P(Devices, ABufferThatWasMovedFromIsEmpty) {
  const Buffer<int> buffer = moved_from(device().upload({1}));
  buffer.fill(0);
  EXPECT_TRUE(buffer.download().empty());
  EXPECT_ERROR(ArgumentError, device().upload({1}).copy_from(buffer), "source has 0");
  const HostBuffer<int> managed = moved_from(device().allocate_managed<int>(1));
  managed.prefetch();
  EXPECT_EQ(managed.begin(), managed.end());
  const Buffer2D<float> rows = moved_from(device().allocate_2d<float>(3, 2));
  EXPECT_EQ(rows.width() + rows.height() + rows.pitch(), 0U);
  EXPECT_TRUE(rows.download().empty());
  EXPECT_ERROR(ArgumentError, Texture(rows), "at least one texel");
}

}  // namespace
}  // namespace cukiln::test
