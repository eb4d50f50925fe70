// Machine code for another GPU, and no PTX.
// nvcc: -gencode=arch=compute_80,code=sm_80
#include "show.cuh"

__device__ int variable;
__global__ void kernel() { variable = 1; }

int main() {
  void* memory;
  cudaFuncAttributes attributes;
  SHOW(cudaMalloc(&memory, 4));
  kernel<<<1, 1>>>();
  SHOW(cudaGetLastError());
  SHOW(cudaFuncGetAttributes(&attributes, kernel));
  SHOW(cudaGetSymbolAddress(&memory, variable));
  SHOW(cudaDeviceSynchronize());
}
