// The attributes of kernels, large shared memory, and occupancy.
#include <cstring>

#include "show.cuh"

__global__ void __launch_bounds__(256) reverse(int* values, int last) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = threadIdx.x;
  dynamic[last - threadIdx.x] = 1000 * threadIdx.x;
  __syncthreads();
  values[threadIdx.x] = fixed[255 - threadIdx.x] + dynamic[last - 255 + threadIdx.x];
}

extern "C" __global__ void light(char, double) {}

int blocks(int threads, size_t shared_bytes) {
  int count = -1;
  MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, light, threads, shared_bytes));
  return count;
}

int main() {
  cudaFuncAttributes a;
  SHOW(cudaFuncGetAttributes(&a, reverse));
  VALUE(a.maxThreadsPerBlock);
  VALUE(a.sharedSizeBytes);
  VALUE(a.maxDynamicSharedSizeBytes);
  VALUE(a.ptxVersion);
  VALUE(a.binaryVersion);
  VALUE(a.preferredShmemCarveout);
  VALUE(a.localSizeBytes);
  SHOW(cudaFuncGetAttributes(nullptr, reverse));

  constexpr int bytes = 200 << 10;
  constexpr auto most = cudaFuncAttributeMaxDynamicSharedMemorySize;
  constexpr auto carveout = cudaFuncAttributePreferredSharedMemoryCarveout;
  SHOW(cudaFuncSetAttribute(reverse, most, 227 << 10));
  SHOW(cudaFuncSetAttribute(reverse, most, -1));
  SHOW(cudaFuncSetAttribute(reverse, most, bytes));
  SHOW(cudaFuncSetAttribute(reverse, carveout, 101));
  SHOW(cudaFuncSetAttribute(reverse, carveout, 100));
  SHOW(cudaFuncSetAttribute(reverse, cudaFuncAttribute(3), 1));
  SHOW(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
  MUST(cudaFuncGetAttributes(&a, reverse));
  VALUE(a.maxDynamicSharedSizeBytes);
  VALUE(a.preferredShmemCarveout);
  int* values;
  MUST(cudaMalloc(&values, 1024));
  reverse<<<1, 256, bytes>>>(values, bytes / 4 - 1);
  download("reversed", values, 3);

  VALUE(blocks(32, 0));
  VALUE(blocks(100, 0));
  VALUE(blocks(1024, 0));
  VALUE(blocks(1025, 0));
  VALUE(blocks(128, 40000));
  VALUE(blocks(128, 6145));
  VALUE(blocks(32, 6250));
  VALUE(blocks(128, 60000));
  int grid, block;
  size_t offset, size;
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&grid, light, 0, 0));
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, light));
  VALUE(block);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, light, 0, 200));
  VALUE(block);
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, light, 8, 128));
  VALUE(size);
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, light, 1, 128));
  VALUE(size);
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, light, 3, 1024));

  const char* name = "";
  SHOW(cudaFuncGetName(&name, light));
  puts(name);
  SHOW(cudaFuncGetParamInfo((const void*)light, 1, &offset, &size));
  VALUE(offset + size);
  SHOW(cudaFuncGetParamInfo((const void*)light, 2, &offset, &size));
  cudaKernel_t kernel;
  char first = 0;
  double second = 0;
  void* arguments[] = {&first, &second};
  SHOW(cudaGetKernel(&kernel, light));
  SHOW(cudaLaunchKernel((const void*)kernel, 1, 1, arguments, 0, 0));
  SHOW(cudaDeviceSynchronize());
}
