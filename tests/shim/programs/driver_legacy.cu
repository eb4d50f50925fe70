// PTX from a file, the launches of CUDA 3, packed parameters, and code that does not load.
// nvcc: -lcuda -Wno-deprecated-declarations
#include <unistd.h>

#include <cstring>
#include <string>

#include "show.cuh"

const std::string head = ".version 8.0\n.target sm_80\n.address_size 64\n";
const std::string ptx = head + R"(
.visible .entry add(.param .u64 address, .param .u32 amount) {
  .reg .u64 %address;
  .reg .u32 %amount;
  ld.param.u64 %address, [address];
  ld.param.u32 %amount, [amount];
  red.global.add.u32 [%address], %amount;
  ret;
})";

size_t bytes_for(int threads) { return threads * 100; }

int main() {
  CUcontext context;
  CUmodule module;
  CUfunction add;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  int major, minor;
  SHOW(cuDeviceComputeCapability(&major, &minor, 0));
  VALUE(10 * major + minor);

  char path[] = "/tmp/moduleXXXXXX";
  const int file = mkstemp(path);
  if (write(file, ptx.data(), ptx.size()) < 0) return 1;
  SHOW(cuModuleLoad(&module, path));
  unlink(path);
  MUST(cuModuleGetFunction(&add, module, "add"));

  struct {
    CUdeviceptr address;
    unsigned amount = 1000;
  } packed;
  MUST(cuMemAlloc(&packed.address, 4));
  MUST(cuMemsetD32(packed.address, 0, 1));
  SHOW(cuFuncSetBlockShape(add, 4, 2, 1));
  SHOW(cuFuncSetSharedSize(add, 16));
  SHOW(cuParamSetv(add, 0, &packed.address, 8));
  SHOW(cuParamSeti(add, 8, 1));
  SHOW(cuParamSetSize(add, 12));
  SHOW(cuLaunchGrid(add, 3, 2));
  SHOW(cuLaunch(add));
  size_t size = 12;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  SHOW(cuLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, nullptr, nullptr, extra));
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1025, 1, 1, 0, nullptr, nullptr, extra));
  SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  download("sum", reinterpret_cast<unsigned*>(packed.address), 1);

  int grid, block;
  SHOW(cuOccupancyMaxPotentialBlockSize(&grid, &block, add, nullptr, 0, 0));
  VALUE(block);
  SHOW(cuOccupancyMaxPotentialBlockSize(&grid, &block, add, bytes_for, 0, 0));
  VALUE(block);

  char log[256] = "";
  CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  SHOW(cuModuleLoadDataEx(&module, (head + ".entry bad() { nonsense; }").c_str(), 2, keys, values));
  VALUE(strlen(log) > 0);
  SHOW(cuModuleLoadData(&module, "This text is long enough for any header, but it is not code."));
  SHOW(cuModuleLoadData(&module, ".version 99.0\n.target sm_80\n.address_size 64\n"));
  SHOW(cuModuleLoadData(&module, nullptr));
  SHOW(cuModuleLoad(&module, path));
}
