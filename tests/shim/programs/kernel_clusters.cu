// Clusters, sized by the kernel, by the launch or by an attribute, with distributed shared memory.
#include <cooperative_groups.h>

#include "show.cuh"

__device__ void read_neighbour(int* out) {
  __shared__ int own;
  const auto cluster = cooperative_groups::this_cluster();
  if (threadIdx.x == 0) own = blockIdx.x;
  cluster.sync();
  const int next = (cluster.block_rank() + 1) % cluster.num_blocks();
  if (threadIdx.x == 0) out[blockIdx.x] = *cluster.map_shared_rank(&own, next);
  cluster.sync();
}

__global__ void flexible(int* out) { read_neighbour(out); }
__global__ void __cluster_dims__(2) pairs(int* out) { read_neighbour(out); }

int main() {
  int *out, number = 0;
  MUST(cudaMalloc(&out, 64));
  pairs<<<8, 32>>>(out);
  download("pairs", out, 8);
  pairs<<<3, 32>>>(out);
  SHOW(cudaGetLastError());

  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cudaLaunchConfig_t config{16, 32, 0, nullptr, &cluster, 1};
  const auto of = [&](unsigned size) {
    cluster.val.clusterDim = {size, 1, 1};
    return &config;
  };
  SHOW(cudaLaunchKernelEx(of(4), flexible, out));
  download("fours", out, 16);
  SHOW(cudaLaunchKernelEx(of(3), flexible, out));
  SHOW(cudaLaunchKernelEx(of(4), pairs, out));
  SHOW(cudaLaunchKernelEx(of(16), flexible, out));
  SHOW(cudaOccupancyMaxActiveClusters(&number, flexible, of(4)));
  VALUE(number > 0);
  SHOW(cudaOccupancyMaxActiveClusters(&number, flexible, of(16)));
  SHOW(cudaOccupancyMaxPotentialClusterSize(&number, flexible, of(2)));
  VALUE(number);
  SHOW(cudaFuncSetAttribute(flexible, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW(cudaLaunchKernelEx(of(16), flexible, out));
  download("sixteen", out, 16);

  cudaFuncAttributes attributes;
  MUST(cudaFuncGetAttributes(&attributes, pairs));
  VALUE(attributes.requiredClusterWidth);
  VALUE(attributes.requiredClusterHeight);
  VALUE(attributes.clusterDimMustBeSet);
  SHOW(cudaFuncSetAttribute(pairs, cudaFuncAttributeRequiredClusterWidth, 4));
  SHOW(cudaFuncSetAttribute(flexible, cudaFuncAttributeRequiredClusterWidth, 8));
  SHOW(cudaFuncSetAttribute(flexible, cudaFuncAttributeRequiredClusterHeight, 1));
  SHOW(cudaFuncSetAttribute(flexible, cudaFuncAttributeRequiredClusterDepth, 1));
  cudaGetLastError();
  flexible<<<8, 32>>>(out);
  SHOW(cudaGetLastError());
  download("eight", out, 8);
}
