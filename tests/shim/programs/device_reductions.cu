// The textbook reductions, from shared memory with a volatile tail to cooperative groups.
// nvcc: -arch=sm_80
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cstdio>

namespace cg = cooperative_groups;

constexpr int blocks = 4, threads = 128, count = 1000;
__device__ unsigned finished;
__device__ int partial[blocks];

__device__ int own_sum(const int* in) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    sum += __ldg(in + i);
  }
  return sum;
}

__global__ void volatile_tail(const int* in, int* out) {
  extern __shared__ int sums[];
  const int t = threadIdx.x;
  sums[t] = own_sum(in);
  __syncthreads();
  if (t < 64) sums[t] += sums[t + 64];
  __syncthreads();
  if (t < 32) {
    volatile int* tail = sums;
    for (int step = 32; step > 0; step /= 2) tail[t] += tail[t + step];
  }
  if (t == 0) atomicAdd(out, sums[0]);
}

__global__ void last_block(const int* in, int* out) {
  int sum = own_sum(in);
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(partial + blockIdx.x, sum);
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && atomicInc(&finished, gridDim.x) == gridDim.x - 1) {
    for (int b = 0; b < blocks; ++b) *out += static_cast<volatile int*>(partial)[b];
  }
}

__global__ void wide_tiles(const int* in, int* out) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const int sum = cg::reduce(tile, own_sum(in), cg::plus<int>());
  cg::invoke_one(tile, [&] { atomicAdd(out, sum); });
}

__global__ void labelled(const int* in, int* out) {
  const int own = own_sum(in);
  if (own % 2 == 0) {
    const auto group = cg::labeled_partition(cg::coalesced_threads(), threadIdx.x % 3);
    const int sum = cg::inclusive_scan(group, own);
    if (group.thread_rank() == group.size() - 1) atomicAdd(out, sum);
  } else {
    atomicAdd_system(out, own);
  }
}

__global__ void whole_grid(const int* in, int* out) {
  const cg::grid_group grid = cg::this_grid();
  if (grid.thread_rank() == 0) partial[0] = 0;
  grid.sync();
  atomicAdd(partial, __reduce_add_sync(~0U, own_sum(in)) * (threadIdx.x % 32 == 0));
  grid.sync();
  if (grid.thread_rank() == grid.size() - 1) *out = grid.is_valid() ? partial[0] : -1;
}

int main() {
  int *in = nullptr, *out = nullptr;
  cudaMallocManaged(&in, count * sizeof(int));
  cudaMallocManaged(&out, 5 * sizeof(int));
  for (int i = 0; i < count; ++i) in[i] = i * i % 101;
  cudaMemset(out, 0, 5 * sizeof(int));
  volatile_tail<<<blocks, threads, threads * sizeof(int)>>>(in, out);
  last_block<<<blocks, threads>>>(in, out + 1);
  wide_tiles<<<blocks, threads>>>(in, out + 2);
  labelled<<<blocks, threads>>>(in, out + 3);
  int* last = out + 4;
  void* arguments[] = {&in, &last};
  cudaLaunchCooperativeKernel(whole_grid, blocks, threads, arguments);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < 5; ++i) printf("%d\n", out[i]);
}
