// Managed variables, used before main, from both sides and as symbols, beside the other kinds.
#include "show.cuh"

__managed__ int total = 10;
__managed__ float table[4] = {1, 2, 3, 4};
__device__ int extra[2] = {0, 1};
__device__ int* second = extra + 1;
__constant__ float scale = 0.5F;

__global__ void accumulate() {
  table[threadIdx.x] *= scale;
  atomicAdd(&total, threadIdx.x + *second);
}

const int before_main = total++;

int main() {
  VALUE(before_main);
  table[3] = 8;
  accumulate<<<1, 4>>>();
  MUST(cudaDeviceSynchronize());
  VALUE(total);
  print("table", table, 4);

  void* address;
  size_t size;
  int number = 77;
  cudaPointerAttributes attributes;
  SHOW(cudaGetSymbolAddress(&address, total));
  VALUE(address == &total);
  SHOW(cudaGetSymbolSize(&size, table));
  VALUE(size);
  SHOW(cudaMemcpyToSymbol(total, &number, sizeof number));
  MUST(cudaDeviceSynchronize());
  VALUE(total);
  SHOW(cudaPointerGetAttributes(&attributes, table));
  VALUE(attributes.type);
  SHOW(cudaMemset(table, 0, 8));
  MUST(cudaDeviceSynchronize());
  print("table", table, 4);
}
