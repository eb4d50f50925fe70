// The driver API's own rules, where the runtime does not lean on them.

#include "cpu/table.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <thread>

#include "driver/linking.hpp"
#include "support/scratch.hpp"

namespace cukiln::test {
namespace {

constexpr const char* table_kernels = R"(.version 8.0 .target sm_80 .address_size 64
  .visible .entry spin() { again: bra again; }
  .visible .entry store(.param .u64 to, .param .u32 value) {
    .reg .b64 address; .reg .b32 word;
    ld.param.u64 address, [to];
    ld.param.u32 word, [value];
    st.u32 [address], word;
  })";

const driver::Table& api = cpu::table();

class Table : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(api.cuCtxCreate(&context_, 0, 0), CUDA_SUCCESS);
    ASSERT_EQ(api.cuModuleLoadDataEx(&module_, table_kernels, 0, nullptr, nullptr), CUDA_SUCCESS);
    ASSERT_EQ(api.cuMemAlloc(&word_, 4), CUDA_SUCCESS);
  }
  void TearDown() override { api.cuCtxDestroy(context_); }

  CUfunction function(const char* name) const {
    CUfunction found = nullptr;
    EXPECT_EQ(api.cuModuleGetFunction(&found, module_, name), CUDA_SUCCESS);
    return found;
  }
  static CUstream stream(unsigned flags) {
    CUstream made = nullptr;
    EXPECT_EQ(api.cuStreamCreate(&made, flags), CUDA_SUCCESS);
    return made;
  }
  CUresult store(CUdeviceptr to, int value, CUstream on = nullptr) const {
    std::array<void*, 2> parameters{&to, &value};
    return api.cuLaunchKernel(function("store"), 1, 1, 1, 1, 1, 1, 0, on, parameters.data(),
                              nullptr);
  }
  int load(CUstream on = nullptr) const {
    int value = -1;
    EXPECT_EQ(api.cuMemcpyDtoHAsync(&value, word_, 4, on), CUDA_SUCCESS);
    return value;
  }

  /// Holds a stream back until `open` is called.
  void hold(CUstream on) {
    const auto wait = [](void* flag) {
      while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::yield();
    };
    ASSERT_EQ(api.cuLaunchHostFunc(on, wait, &is_open_), CUDA_SUCCESS);
  }
  void open() { is_open_ = true; }

  CUcontext context_ = nullptr;
  CUmodule module_ = nullptr;
  CUdeviceptr word_ = 0;
  std::atomic<bool> is_open_ = false;
};

TEST_F(Table, HasEvenTheOptionalFunctions) {
  const driver::Table lacking;
#define CU_FUNCTION(need, name, ...) EXPECT_NE(api.name, lacking.name) << #name;
#include "driver/api.def"
}

TEST_F(Table, AnswersForEveryAttributeOfCudaH) {
  const auto attribute = [](unsigned number) {
    int value = -1;
    EXPECT_EQ(api.cuDeviceGetAttribute(&value, CUdevice_attribute{number}, 0), CUDA_SUCCESS);
    return value;
  };
  for (unsigned number = 1; number <= 147; ++number) EXPECT_GE(attribute(number), 0);
  int value = 0;
  EXPECT_EQ(api.cuDeviceGetAttribute(&value, CUdevice_attribute{0}, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
            Target("cpu").capability());
  // From the programming guide's table for compute capability 8.9.
  EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR), 100 << 10);
  EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR), 24);
  EXPECT_EQ(api.cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_PTX_VERSION, function("store")),
            CUDA_SUCCESS);
  EXPECT_EQ(value, 80);
}

TEST_F(Table, GivesSeveralAttributesOfAPointerAtOnce) {
  std::array which{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                   CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 9, is_managed = 9;
  CUdeviceptr start = 9;
  std::size_t size = 9;
  std::array<void*, 4> values{&type, &start, &size, &is_managed};
  ASSERT_EQ(api.cuPointerGetAttributes(4, which.data(), values.data(), word_ + 1), CUDA_SUCCESS);
  EXPECT_EQ(std::tuple(type, start, size, is_managed), std::tuple(2U, word_, std::size_t{4}, 0U));
  const auto pageable = reinterpret_cast<CUdeviceptr>(&size);
  ASSERT_EQ(api.cuPointerGetAttributes(4, which.data(), values.data(), pageable), CUDA_SUCCESS);
  EXPECT_EQ(type + start + size + is_managed, 0U);
}

TEST_F(Table, LoadsAndLinksFatbinsThatHavePtx) {
  CUKILN_NEEDS_NVCC();
  const Scratch scratch;
  const std::string source = R"(extern "C" __global__ void store(int* to, int x) { *to = x + 1; })";
  const std::string fatbin =
      read_file(scratch.nvcc("a.fatbin", source, "-fatbin -arch=sm_80").name());
  const struct {
    int magic = 0x466243B1, version = 1;
    const void *fatbin, *unused = nullptr;
  } wrapper{.fatbin = fatbin.data()};  // As nvcc puts it into a program.
  const driver::Checked checked(api);
  driver::Linking linking(checked, {});
  std::string_view linked;
  ASSERT_EQ(linking.add(CU_JIT_INPUT_FATBINARY, fatbin, "a.fatbin"), CUDA_SUCCESS);
  ASSERT_EQ(linking.complete(linked), CUDA_SUCCESS);
  const std::string linked_image(linked);
  int value = 0;
  for (const void* image :
       std::array<const void*, 3>{fatbin.data(), &wrapper, linked_image.data()}) {
    ASSERT_EQ(api.cuModuleLoadDataEx(&module_, image, 0, nullptr, nullptr), CUDA_SUCCESS);
    store(word_, value++);
    EXPECT_EQ(load(), value);
  }
  const std::string machine_code = read_file(
      scratch.nvcc("b.fatbin", source, "-fatbin -gencode arch=compute_80,code=sm_80").name());
  EXPECT_EQ(api.cuModuleLoadDataEx(&module_, machine_code.data(), 0, nullptr, nullptr),
            CUDA_ERROR_NO_BINARY_FOR_GPU);
  EXPECT_EQ(linking.add(CU_JIT_INPUT_FATBINARY, fatbin, "late"), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(driver::Linking(checked, {}).add(CU_JIT_INPUT_FATBINARY, fatbin.substr(0, 99), "cut"),
            CUDA_ERROR_INVALID_IMAGE);
}

TEST_F(Table, EachThreadHasAStackOfContexts) {
  CUcontext inner = nullptr, found = nullptr;
  ASSERT_EQ(api.cuCtxCreate(&inner, 0, 0), CUDA_SUCCESS);
  std::thread([] {
    CUdeviceptr address = 0;
    EXPECT_EQ(api.cuMemAlloc(&address, 4), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_EQ(api.cuCtxPopCurrent(nullptr), CUDA_ERROR_INVALID_CONTEXT);
  }).join();
  api.cuCtxGetCurrent(&found);
  EXPECT_EQ(found, inner);
  EXPECT_EQ(api.cuCtxDestroy(inner), CUDA_SUCCESS);
  api.cuCtxGetCurrent(&found);
  EXPECT_EQ(found, context_);
  EXPECT_EQ(api.cuCtxPushCurrent(inner), CUDA_ERROR_INVALID_CONTEXT);
}

TEST_F(Table, AStreamBringsItsContextToAnyThread) {
  const CUstream own = stream(0);
  EXPECT_EQ(std::async(std::launch::async, [&] { return store(word_, 3, own); }).get(),
            CUDA_SUCCESS);
  EXPECT_EQ(load(), 3);
}

TEST_F(Table, TheNullStreamTakesTurnsWithBlockingStreamsOnly) {
  const CUstream first = stream(0), second = stream(0), free = stream(CU_STREAM_NON_BLOCKING);
  store(word_, 1);
  api.cuCtxSynchronize();
  hold(first);
  store(word_, 2, first);
  store(word_, 3);
  store(word_, 4, second);
  EXPECT_EQ(load(free), 1);
  EXPECT_EQ(api.cuStreamQuery(nullptr), CUDA_ERROR_NOT_READY);
  EXPECT_EQ(api.cuStreamQuery(second), CUDA_ERROR_NOT_READY);
  open();
  EXPECT_EQ(load(second), 4);
}

TEST_F(Table, AnUploadTakesPageableBytesAtOnceAndPinnedOnesInItsTurn) {
  void* pinned = nullptr;
  ASSERT_EQ(api.cuMemHostAlloc(&pinned, 8, 0), CUDA_SUCCESS);
  int* slots = static_cast<int*>(pinned);
  int pageable = slots[0] = 1;
  hold(nullptr);
  EXPECT_EQ(api.cuMemcpyHtoDAsync(word_, &pageable, 4, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(api.cuMemcpyDtoHAsync(&slots[1], word_, 4, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(api.cuMemcpyHtoDAsync(word_, pinned, 4, nullptr), CUDA_SUCCESS);
  pageable = slots[0] = 2;
  open();
  EXPECT_EQ(load(), pageable);
  EXPECT_EQ(slots[1], 1);
}

TEST_F(Table, WorkOutlivesItsStreamAndItsModule) {
  const CUstream own = stream(CU_STREAM_NON_BLOCKING);
  hold(own);
  store(word_, 5, own);
  EXPECT_EQ(api.cuStreamDestroy(own), CUDA_SUCCESS);
  EXPECT_EQ(api.cuModuleUnload(module_), CUDA_SUCCESS);
  open();
  EXPECT_EQ(api.cuCtxSynchronize(), CUDA_SUCCESS);
  EXPECT_EQ(load(), 5);
}

TEST_F(Table, TheHostCannotGetEndlesslyAheadOfAStream) {
  constexpr int count = 70'000;
  const CUstream own = stream(0);
  hold(own);
  std::atomic<int> queued = 0;
  std::thread host([&] {
    for (; queued < count; ++queued) api.cuMemsetD32Async(word_, queued, 1, own);
  });
  while (queued < 65'000) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_LT(queued, count);
  open();
  host.join();
  EXPECT_EQ(load(), count - 1);
}

TEST_F(Table, StaleHandlesAndBadRangesAreRefused) {
  const CUstream gone = stream(0);
  api.cuStreamDestroy(gone);
  EXPECT_EQ(api.cuStreamQuery(gone), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(api.cuEventQuery(reinterpret_cast<CUevent>(stream(0))), CUDA_ERROR_INVALID_HANDLE);
  std::array<int, 2> values{};
  EXPECT_EQ(api.cuMemcpyDtoHAsync(values.data(), word_, 8, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(api.cuMemsetD32Async(word_ + 1, 0, 1, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(api.cuMemsetD32Async(word_, 0, std::size_t{1} << 62, nullptr),
            CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(api.cuMemAlloc(&word_, ~std::size_t{0}), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(api.cuMemFree(word_), CUDA_SUCCESS);
  EXPECT_EQ(api.cuMemFree(word_), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(api.cuLaunchKernel(function("spin"), 1, 1, 1, 1025, 1, 1, 0, nullptr, nullptr, nullptr),
            CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Table, OnlyRecordedEventsWithTimingHaveATimeBetweenThem) {
  CUevent timed = nullptr, untimed = nullptr;
  api.cuEventCreate(&timed, 0);
  api.cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING);
  float milliseconds = -1;
  EXPECT_EQ(api.cuEventQuery(timed), CUDA_SUCCESS);
  EXPECT_EQ(api.cuEventElapsedTime(&milliseconds, timed, timed), CUDA_ERROR_INVALID_HANDLE);
  hold(nullptr);
  api.cuEventRecord(timed, nullptr);
  api.cuEventRecord(untimed, nullptr);
  EXPECT_EQ(api.cuEventElapsedTime(&milliseconds, timed, timed), CUDA_ERROR_NOT_READY);
  open();
  api.cuEventSynchronize(untimed);
  EXPECT_EQ(api.cuEventElapsedTime(&milliseconds, timed, untimed), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(api.cuEventElapsedTime(&milliseconds, timed, timed), CUDA_SUCCESS);
  EXPECT_EQ(milliseconds, 0);
}

TEST_F(Table, AFaultStopsOtherKernelsAndSticks) {
  api.cuLaunchKernel(function("spin"), 4, 1, 1, 1, 1, 1, 0, stream(CU_STREAM_NON_BLOCKING), nullptr,
                     nullptr);
  store(word_ + 4, 1);
  EXPECT_EQ(api.cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(api.cuMemAlloc(&word_, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
  int line = 0;
  EXPECT_NE(api.extension.fault_report(nullptr, &line), nullptr);
  EXPECT_EQ(line, 7);
}

TEST_F(Table, DestroyingAContextStopsItsKernels) {
  ASSERT_EQ(
      api.cuLaunchKernel(function("spin"), 1000, 1, 1, 64, 1, 1, 0, nullptr, nullptr, nullptr),
      CUDA_SUCCESS);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_EQ(api.cuStreamQuery(nullptr), CUDA_ERROR_NOT_READY);
  EXPECT_EQ(api.cuCtxDestroy(context_), CUDA_SUCCESS);
}

TEST_F(Table, TheProcessCanExitWhileAKernelRuns) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(
      (api.cuLaunchKernel(function("spin"), 8, 1, 1, 64, 1, 1, 0, nullptr, nullptr, nullptr),
       std::exit(7)),
      testing::ExitedWithCode(7), "");
}

TEST_F(Table, ALinkedImageOutlivesItsLink) {
  std::string image;
  {
    const driver::Checked checked(api);
    driver::Linking linking(checked, {});
    ASSERT_EQ(linking.add(CU_JIT_INPUT_PTX, table_kernels, "kernels.ptx"), CUDA_SUCCESS);
    EXPECT_EQ(linking.add(CU_JIT_INPUT_CUBIN, "\177ELF", "other.cubin"), CUDA_ERROR_INVALID_IMAGE);
    EXPECT_TRUE(linking.error_log().starts_with("other.cubin"));
    std::string_view linked;
    ASSERT_EQ(linking.complete(linked), CUDA_SUCCESS);
    image = linked;
  }
  ASSERT_EQ(api.cuModuleLoadDataEx(&module_, image.data(), 0, nullptr, nullptr), CUDA_SUCCESS);
  store(word_, 9);
  EXPECT_EQ(load(), 9);
}

TEST_F(Table, RowsAreCopiedWithoutTheirPadding) {
  const std::array<char, 8> from{'a', 'b', '-', '-', 'c', 'd', '-', '-'};
  const CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST,
                           .srcHost = const_cast<char*>(from.data()),
                           .srcPitch = 4,
                           .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                           .dstDevice = word_,
                           .dstPitch = 2,
                           .WidthInBytes = 2,
                           .Height = 2,
                           .Depth = 1};
  ASSERT_EQ(api.cuMemcpy3DAsync(&copy, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(load(), 0x64636261);
  CUDA_MEMCPY3D too_long = copy;
  too_long.dstPitch = 3;
  EXPECT_EQ(api.cuMemcpy3DAsync(&too_long, nullptr), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Table, AGraphThatIsQueuedKeepsItsParameters) {
  CUgraph graph = nullptr;
  CUgraphNode fill = nullptr, launch = nullptr;
  CUgraphExec exec = nullptr;
  int value = 1;
  std::array<void*, 2> parameters{&word_, &value};
  const CUDA_MEMSET_NODE_PARAMS ones{word_, 0, 0xFF, 1, 4, 1};
  const CUDA_KERNEL_NODE_PARAMS node{function("store"), 1, 1, 1, 1, 1, 1, 0, parameters.data()};
  ASSERT_EQ(api.cuGraphCreate(&graph, 0), CUDA_SUCCESS);
  ASSERT_EQ(api.cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &ones, context_), CUDA_SUCCESS);
  ASSERT_EQ(api.cuGraphAddKernelNode(&launch, graph, &fill, 1, &node), CUDA_SUCCESS);
  ASSERT_EQ(api.cuGraphInstantiateWithFlags(&exec, graph, 0), CUDA_SUCCESS);
  hold(nullptr);
  api.cuGraphLaunch(exec, nullptr);
  value = 2;
  EXPECT_EQ(api.cuGraphExecKernelNodeSetParams(exec, launch, &node), CUDA_SUCCESS);
  open();
  EXPECT_EQ(load(), 1);
  api.cuGraphLaunch(exec, nullptr);
  api.cuGraphExecDestroy(exec);
  api.cuGraphDestroy(graph);
  EXPECT_EQ(load(), 2);
}

}  // namespace
}  // namespace cukiln::test
