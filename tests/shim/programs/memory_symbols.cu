// Copies to and from variables.
#include "show.cuh"

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int results[4];
int on_host[4];

__global__ void weigh() { results[threadIdx.x] = 10 * weights[threadIdx.x]; }

int main() {
  int values[8] = {5, 6, 7, 8}, *address;
  SHOW(cudaMemcpyToSymbol(weights, values, 8, 4));
  weigh<<<1, 4>>>();
  SHOW(cudaMemcpyFromSymbol(values, results, 16));
  print("results", values, 4);
  SHOW(cudaGetSymbolAddress((void**)&address, results));
  SHOW(cudaMemcpyToSymbolAsync(weights, address, 16, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyFromSymbolAsync(values, weights, 8, 8, cudaMemcpyDefault));
  MUST(cudaDeviceSynchronize());
  print("weights", values, 2);
  SHOW(cudaMemset(address, 0, 8));
  download("cleared", address, 4);
  size_t size = 0;
  SHOW(cudaGetSymbolSize(&size, weights));
  VALUE(size);

  SHOW(cudaMemcpyToSymbol(weights, values, 20));
  SHOW(cudaMemcpyToSymbol(weights, values, 4, 16));
  SHOW(cudaMemcpyFromSymbol(values, results, 4, ~0ULL));
  SHOW(cudaMemcpyToSymbol(weights, values, 0, 32));
  SHOW(cudaMemcpyToSymbol(weights, values, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(values, weights, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToSymbol(on_host, values, 4));
  SHOW(cudaMemcpyToSymbol("weights", values, 4));
  SHOW(cudaGetSymbolAddress((void**)&address, on_host));
  SHOW(cudaMemcpy(results, values, 4, cudaMemcpyHostToDevice));
  SHOW(cudaFree(address));
}
