// Flags, limits and preferences, and what a reset does to them and to memory.
#include <cuda_profiler_api.h>

#include "show.cuh"

__device__ int counter = 5;

__global__ void count() { ++counter; }

size_t limit(cudaLimit which) {
  size_t value = 0;
  MUST(cudaDeviceGetLimit(&value, which));
  return value;
}

unsigned flags() {
  unsigned value = 0;
  MUST(cudaGetDeviceFlags(&value));
  return value;
}

int counted() {
  int value = 0;
  count<<<1, 1>>>();
  MUST(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  return value;
}

int main() {
  VALUE(flags());
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  VALUE(flags());
  SHOW(cudaSetDeviceFlags(3));
  SHOW(cudaSetDeviceFlags(1 << 20));
  VALUE(counted());
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  VALUE(flags());

  size_t size = 0;
  VALUE(limit(cudaLimitStackSize));
  VALUE(limit(cudaLimitMallocHeapSize));
  VALUE(limit(cudaLimitDevRuntimePendingLaunchCount));
  VALUE(limit(cudaLimitMaxL2FetchGranularity));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2001));
  VALUE(limit(cudaLimitStackSize));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  VALUE(limit(cudaLimitMallocHeapSize));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4));
  SHOW(cudaDeviceGetLimit(&size, cudaLimitDevRuntimeSyncDepth));
  SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
  SHOW(cudaDeviceGetLimit(&size, cudaLimit(77)));
  SHOW(cudaDeviceSetLimit(cudaLimit(77), 1));
  SHOW(cudaCtxResetPersistingL2Cache());

  cudaFuncCache cache;
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCache(9)));
  MUST(cudaDeviceGetCacheConfig(&cache));
  VALUE(cache);
  SHOW(cudaProfilerStart());
  SHOW(cudaProfilerStop());

  void* memory;
  MUST(cudaMalloc(&memory, 64));
  VALUE(counted());
  SHOW(cudaDeviceReset());
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceReset());
  VALUE(flags());
  SHOW(cudaFree(memory));
  VALUE(limit(cudaLimitStackSize));
  VALUE(counted());
  SHOW(cudaInitDevice(0, 0, 0));
  SHOW(cudaInitDevice(999, 0, 0));
}
