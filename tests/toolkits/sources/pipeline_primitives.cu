#include "put.cuh"
#include <cstdint>
#include <cuda_pipeline_primitives.h>
__device__ int source = 9;
__device__ int width(unsigned long) { return 1; }
__device__ int width(unsigned long long) { return 2; }
KERNEL {
  __shared__ int tile;
  __pipeline_memcpy_async(&tile, &source, sizeof tile);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  put(out, tile, width(uint64_t()));
}
