// The driver's libraries, which are loaded in each context, and the primary context's reset.

#include <gtest/gtest.h>

#include "cpu/table.hpp"
#include "driver/checked.hpp"
#include "image/profile.hpp"

namespace cukiln::test {
namespace {

constexpr const char* counting_library = R"(.version 8.0 .target sm_80 .address_size 64
  .visible .global .attribute(.managed) .u32 total = 100;
  .visible .global .u32 launches = 0;
  .visible .entry count() {
    .reg .b32 before;
    atom.global.add.u32 before, [launches], 1;
    red.global.add.u32 [total], before;
  })";

class Libraries : public testing::Test {
 protected:
  static constexpr CUdevice first = image::cpu_ordinal(image::cpu_profiles[0], 14);
  static constexpr CUdevice second = image::cpu_ordinal(image::cpu_profiles[0], 15);

  void SetUp() override {
    cuda.cuLibraryLoadData(&library, counting_library, nullptr, nullptr, 0, nullptr, nullptr, 0);
    cuda.cuLibraryGetKernel(&kernel, library, "count");
  }
  void TearDown() override {
    cuda.table.cuLibraryUnload(library);
    cuda.cuCtxSetCurrent(nullptr);
    for (const CUdevice device : retained) cuda.cuDevicePrimaryCtxRelease(device);
  }

  CUcontext use(CUdevice device) {
    CUcontext context = nullptr;
    cuda.cuDevicePrimaryCtxRetain(&context, device);
    retained.push_back(device);
    cuda.cuCtxSetCurrent(context);
    return context;
  }
  CUresult launch(unsigned shared_bytes = 0) const {
    const CUresult status = cuda.table.cuLaunchKernel(reinterpret_cast<CUfunction>(kernel), 1, 1, 1,
                                                      1, 1, 1, shared_bytes, {}, nullptr, nullptr);
    return status == CUDA_SUCCESS ? cuda.table.cuCtxSynchronize() : status;
  }
  int total() const {
    CUdeviceptr address = 0;
    cuda.cuLibraryGetManaged(&address, nullptr, library, "total");
    return *reinterpret_cast<int*>(address);
  }

  const driver::Checked cuda{cpu::table()};
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  std::vector<CUdevice> retained;
};

TEST_F(Libraries, ContextsShareManagedVariablesAndNoOthers) {
  EXPECT_EQ(total(), 100);
  for (const CUdevice device : {first, second}) {
    use(device);
    for (int i = 0; i < 3; ++i) ASSERT_EQ(launch(), CUDA_SUCCESS);
  }
  EXPECT_EQ(total(), 100 + 2 * (0 + 1 + 2));
}

TEST_F(Libraries, AResetKeepsTheContextsHandleAndLoadsTheCodeAnew) {
  const CUcontext before = use(first);
  for (int i = 0; i < 2; ++i) ASSERT_EQ(launch(), CUDA_SUCCESS);
  cuda.cuDevicePrimaryCtxReset(first);
  EXPECT_EQ(launch(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_EQ(use(first), before);
  for (int i = 0; i < 2; ++i) ASSERT_EQ(launch(), CUDA_SUCCESS);
  EXPECT_EQ(total(), 100 + 2 * (0 + 1));
}

TEST_F(Libraries, AnAttributeHoldsForTheLaterContextsOfItsDeviceAlone) {
  constexpr int bytes = 60000;
  cuda.cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes, kernel, first);
  use(first);
  EXPECT_EQ(launch(bytes), CUDA_SUCCESS);
  use(second);
  EXPECT_EQ(launch(bytes), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Libraries, UnloadingEndsTheHandlesOfKernels) {
  use(first);
  CUfunction function = nullptr;
  cuda.cuKernelGetFunction(&function, kernel);
  cuda.cuLibraryUnload(library);
  const char* name = nullptr;
  EXPECT_EQ(cuda.table.cuFuncGetName(&name, function), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(launch(), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(cuda.table.cuLibraryUnload(library), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(Libraries, PeerAccessIsDisabledOnlyWhileEnabled) {
  const CUcontext peer = use(second);
  use(first);
  EXPECT_EQ(cuda.table.cuCtxDisablePeerAccess(peer), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
  cuda.cuCtxEnablePeerAccess(peer, 0);
  EXPECT_EQ(cuda.table.cuCtxDisablePeerAccess(peer), CUDA_SUCCESS);
  EXPECT_EQ(cuda.table.cuCtxDisablePeerAccess(peer), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
}

}  // namespace
}  // namespace cukiln::test
