// Cooperative groups: tiles, a reduction, and a barrier across the grid.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "show.cuh"

namespace cg = cooperative_groups;

__global__ void sum_twice(int* sums) {
  const cg::grid_group grid = cg::this_grid();
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  const int part = cg::reduce(tile, static_cast<int>(grid.thread_rank()), cg::plus<int>());
  if (tile.thread_rank() == 0) atomicAdd(&sums[0], part);
  grid.sync();
  if (threadIdx.x == 0) atomicAdd(&sums[1], sums[0]);
  if (grid.thread_rank() == 0) sums[2] = grid.is_valid();
}

int main() {
  int* sums;
  MUST(cudaMalloc(&sums, 12));
  MUST(cudaMemset(sums, 0, 12));
  void* arguments[] = {&sums};
  SHOW(cudaLaunchCooperativeKernel(sum_twice, 8, 64, arguments));
  download("sums", sums, 3);

  cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeCooperative},
                                       {cudaLaunchAttributePriority}};
  attributes[0].val.cooperative = 1;
  const cudaLaunchConfig_t config{4, 32, 0, nullptr, attributes, 2};
  MUST(cudaMemset(sums, 0, 12));
  SHOW(cudaLaunchKernelEx(&config, sum_twice, sums));
  download("sums", sums, 3);

  int each, multiprocessors;
  MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, sum_twice, 1024, 0));
  MUST(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  SHOW(cudaLaunchCooperativeKernel(sum_twice, each * multiprocessors + 1, 1024, arguments));
}
