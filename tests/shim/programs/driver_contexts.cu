// The driver's start, its contexts and the lookup of its functions, and the runtime on top of them.
// nvcc: -lcuda
#include "show.cuh"

__device__ int launches;
__global__ void count() { ++launches; }

int counted() {
  int value = 0;
  count<<<1, 1>>>();
  MUST(cudaMemcpyFromSymbol(&value, launches, sizeof value));
  return value;
}

CUcontext current() {
  CUcontext context;
  MUST(cuCtxGetCurrent(&context));
  return context;
}

int is_active() {
  unsigned flags;
  int active;
  MUST(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return active;
}

void look_up(const char* name, int version) {
  void* address = &version;
  auto result = CUdriverProcAddressQueryResult(9);
  const CUresult status = cuGetProcAddress(name, &address, version, 0, &result);
  printf("%s of %d: %s, result %d, %s\n", name, version, name_of(status), result,
         address == &version ? "unset" : address ? "found" : "null");
}

int main() {
  int number;
  unsigned flags;
  CUdevice device;
  CUcontext primary, own, popped;
  CUdeviceptr memory;
  SHOW(cuDriverGetVersion(&number));
  SHOW(cuDeviceGetCount(&number));
  SHOW(cuCtxGetCurrent(&own));
  look_up("cuInit", 12000);
  SHOW(cuInit(1));
  SHOW(cuInit(0));
  SHOW(cuDeviceGet(&device, 999));
  SHOW(cuMemAlloc(&memory, 4));
  SHOW(cuCtxSynchronize());
  SHOW(cuCtxGetDevice(&device));
  SHOW(cuCtxPopCurrent(&popped));
  SHOW(cuCtxPushCurrent(nullptr));
  SHOW(cuDevicePrimaryCtxRelease(0));
  VALUE(is_active());

  SHOW(cuCtxCreate(&own, nullptr, 3, 0));
  SHOW(cuCtxCreate(&own, nullptr, CU_CTX_SCHED_YIELD, 0));
  SHOW(cuCtxGetFlags(&flags));
  VALUE(flags);
  SHOW(cuCtxGetApiVersion(own, &flags));
  VALUE(flags);
  VALUE(counted());
  VALUE(counted());
  VALUE(current() == own);
  SHOW(cuCtxPopCurrent(&popped));
  VALUE(counted());
  VALUE(is_active());
  SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
  VALUE(current() == primary);
  SHOW(cuCtxDestroy(primary));
  SHOW(cuCtxPushCurrent(own));
  VALUE(counted());
  SHOW(cuCtxDestroy(own));
  VALUE(current() == primary);

  SHOW(cudaDeviceReset());
  VALUE(is_active());
  VALUE(current() == primary);
  SHOW(cuMemAlloc(&memory, 4));
  VALUE(counted());
  VALUE(current() == primary);
  SHOW(cuCtxSetCurrent(nullptr));
  VALUE(current() == nullptr);
  SHOW(cuDevicePrimaryCtxRelease(0));
  VALUE(counted());

  look_up("cuMemAlloc", 13000);
  look_up("cuMemAlloc_v2", 13000);
  look_up("cuNothing", 13000);
  look_up("cuLaunchKernelEx", 10000);
  look_up("cuInit", 99000);
  CUresult (*get_device)(CUdevice*, CUcontext);
  SHOW(cudaGetDriverEntryPointByVersion("cuCtxGetDevice", (void**)&get_device, 13000, 0));
  SHOW(get_device(&device, primary));
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", (void**)&get_device, 12000, 0));
  SHOW(cudaGetDriverEntryPointByVersion("cuInit", (void**)&get_device, 12000, 9));
}
