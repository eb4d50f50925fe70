// What only the CPU device says of memory: why it refuses a call, what faults, and what has leaked.
// The programs of tests/shim hold the statuses and the results to a GPU's.

#include <gmock/gmock.h>
#include <sys/mman.h>

#include "cpu/memory/address_space.hpp"
#include "cpu/process.hpp"
#include "cpu/table.hpp"

namespace cukiln::test {
namespace {

using testing::HasSubstr;

constexpr const char* moving_kernel = R"(.version 8.0 .target sm_80 .address_size 64
  .visible .entry move(.param .u64 to, .param .u64 from) {
    .reg .b64 address; .reg .b32 word;
    ld.param.u64 address, [from];
    ld.global.u32 word, [address];
    ld.param.u64 address, [to];
    st.global.u32 [address], word;
  })";

class CpuMemory : public testing::Test {
 protected:
  static constexpr std::size_t page = 4096;

  void SetUp() override {
    cpu::process().report_misuse = [](std::string_view reason) noexcept { misuse_ = reason; };
    enter_device(0);
    ASSERT_EQ(driver_.cuMemAlloc(&buffer_, 16), CUDA_SUCCESS);
  }
  void TearDown() override {
    for (const CUcontext context : contexts_) driver_.cuCtxDestroy(context);
    for (const auto& [address, size] : mappings_) driver_.cuMemUnmap(address, size);
    driver_.cuMemAddressFree(reserved_, 4 * page);
  }

  void enter_device(CUdevice device) {
    ASSERT_EQ(driver_.cuCtxCreate(&contexts_.emplace_back(), 0, device), CUDA_SUCCESS);
  }

  /// The reason for the refusal that `status` must be.
  static std::string reason_for(CUresult status) {
    EXPECT_EQ(status, CUDA_ERROR_INVALID_VALUE);
    return std::exchange(misuse_, "");
  }

  /// Maps page `n` of a reservation of four, for device 0.
  CUdeviceptr map_page(std::size_t n, CUmemAccess_flags flags) {
    const CUmemAccessDesc grant{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, flags};
    const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, 0, grant.location};
    if (reserved_ == 0) driver_.cuMemAddressReserve(&reserved_, 4 * page, 0, 0, 0);
    const CUdeviceptr address = mappings_.emplace_back(reserved_ + n * page, page).first;
    CUmemGenericAllocationHandle memory = 0;
    driver_.cuMemCreate(&memory, page, &properties, 0);
    driver_.cuMemMap(address, page, 0, memory, 0);
    driver_.cuMemRelease(memory);
    EXPECT_EQ(driver_.cuMemSetAccess(address, page, &grant, 1), CUDA_SUCCESS);
    return address;
  }

  /// Moves a word in a kernel, and gives the report of its fault, if any.
  std::string move(CUdeviceptr to, CUdeviceptr from) const {
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    driver_.cuModuleLoadDataEx(&module, moving_kernel, 0, nullptr, nullptr);
    driver_.cuModuleGetFunction(&kernel, module, "move");
    std::array<void*, 2> parameters{&to, &from};
    EXPECT_EQ(driver_.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, {}, parameters.data(), nullptr),
              CUDA_SUCCESS);
    if (driver_.cuCtxSynchronize() == CUDA_SUCCESS) return "";
    return driver_.extension.fault_report(nullptr, nullptr);
  }

  static inline std::string misuse_;
  const driver::Table& driver_ = cpu::table();
  std::vector<CUcontext> contexts_;
  std::vector<std::pair<CUdeviceptr, std::size_t>> mappings_;
  CUdeviceptr buffer_ = 0, reserved_ = 0;
  std::array<char, 32> host_{};
};

TEST_F(CpuMemory, ARefusedCopyNamesTheEndThatIsWrong) {
  EXPECT_THAT(
      reason_for(driver_.cuMemcpyHtoD(buffer_ + 4, host_.data(), 16)),
      HasSubstr("the destination needs 16 bytes, but has 12: it is at offset 4 of the 16-byte"));
  EXPECT_THAT(reason_for(driver_.cuMemcpyDtoD(buffer_, reinterpret_cast<CUdeviceptr>(&host_), 4)),
              HasSubstr("the source is a host pointer"));
  EXPECT_EQ(reason_for(driver_.cuMemcpyDtoH(nullptr, buffer_, 4)),
            "the destination is a null pointer");
  EXPECT_EQ(reason_for(driver_.cuMemsetD2D8(buffer_, 2, 0, 4, 2)),
            "the destination has rows of 4 bytes, but a pitch of 2");
}

TEST_F(CpuMemory, ACopyBeyondTheHostsPagesIsRefused) {
  auto* const pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(driver_.cuMemAlloc(&buffer_, 2 * page), CUDA_SUCCESS);
  munmap(pages + page, page);
  EXPECT_THAT(reason_for(driver_.cuMemcpyHtoD(buffer_, pages, 2 * page)),
              HasSubstr("where the host has fewer"));
  munmap(pages, page);
}

TEST_F(CpuMemory, ARefusedFreeSaysWhatThePointerIs) {
  EXPECT_THAT(reason_for(driver_.cuMemFree(buffer_ + 4)), HasSubstr("at offset 4 of the 16-byte"));
  EXPECT_THAT(reason_for(driver_.cuMemFreeHost(reinterpret_cast<void*>(buffer_))),
              HasSubstr("pinned host memory"));
  ASSERT_EQ(driver_.cuMemFree(buffer_), CUDA_SUCCESS);
  EXPECT_THAT(reason_for(driver_.cuMemFree(buffer_)), HasSubstr("has been freed"));
  EXPECT_THAT(reason_for(driver_.cuMemsetD8(buffer_, 0, 4)), HasSubstr("has been freed"));
}

TEST_F(CpuMemory, WhatIsNotFreedIsALeak) {
  void* pinned = nullptr;
  ASSERT_EQ(driver_.cuMemAllocHost(&pinned, 12345), CUDA_SUCCESS);
  const auto has_leak = testing::Contains("12345 bytes of pinned host memory");
  EXPECT_THAT(cpu::address_space().leaks(), has_leak);
  ASSERT_EQ(driver_.cuMemFreeHost(pinned), CUDA_SUCCESS);
  EXPECT_THAT(cpu::address_space().leaks(), testing::Not(has_leak));
}

TEST_F(CpuMemory, AGapBetweenMappingsFaults) {
  const CUdeviceptr first = map_page(0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  EXPECT_EQ(move(first + page - 4, map_page(2, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)), "");
  EXPECT_THAT(move(buffer_, first + page), HasSubstr("nothing is mapped"));
}

TEST_F(CpuMemory, AWriteToAReadOnlyMappingFaults) {
  const CUdeviceptr writable = map_page(0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  const CUdeviceptr readable = map_page(1, CU_MEM_ACCESS_FLAGS_PROT_READ);
  EXPECT_EQ(move(writable, readable), "");
  EXPECT_THAT(move(readable, writable), HasSubstr("read-only mapping"));
}

TEST_F(CpuMemory, AMappingAdmitsOnlyTheDevicesThatItNames) {
  const CUdeviceptr mapped = map_page(1, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  const CUmemAccessDesc grant{{CU_MEM_LOCATION_TYPE_DEVICE, 1}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  ASSERT_EQ(driver_.cuMemSetAccess(mapped, page, &grant, 1), CUDA_SUCCESS);
  enter_device(1);
  EXPECT_EQ(move(mapped, mapped + 4), "");
  enter_device(2);
  EXPECT_THAT(move(mapped, mapped + 4), HasSubstr("nothing is mapped for this device"));
}

}  // namespace
}  // namespace cukiln::test
