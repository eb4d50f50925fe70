// Of several targets in a compressed fatbin, the GPU's own runs. Here only machine code has it.
// nvcc: -gencode=arch=compute_80,code=compute_80 -gencode=arch=compute_90,code=sm_90
// nvcc: -gencode=arch=compute_100,code=compute_100 -lineinfo -Xfatbin=-compress-all
#include "show.cuh"

__global__ void tell() {
#ifdef __CUDA_ARCH__
  printf("%d\n", __CUDA_ARCH__);
#endif
}

int main() {
  tell<<<1, 1>>>();
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceSynchronize());
}
