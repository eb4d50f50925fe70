// cuRAND's device API, whose tables are megabytes of initialised variables.
#include <curand_kernel.h>

#include <cstdio>

template <class State>
__global__ void draw(unsigned* words, double* moments) {
  State state;
  curand_init(1234, threadIdx.x, 7, &state);
  words[threadIdx.x] = curand(&state);
  atomicAdd(moments, curand_uniform(&state));
  atomicAdd(moments + 1, curand_normal_double(&state));
  atomicAdd(moments + 2, curand_poisson(&state, 4.0));
}

template <class State>
void show(const char* name) {
  unsigned* words = nullptr;
  double* moments = nullptr;
  cudaMallocManaged(&words, 8 * sizeof(unsigned));
  cudaMallocManaged(&moments, 3 * sizeof(double));
  cudaMemset(moments, 0, 3 * sizeof(double));
  draw<State><<<1, 8>>>(words, moments);
  printf("%s: %s", name, cudaGetErrorName(cudaDeviceSynchronize()));
  printf(" %08x %08x %.4f %.4f %.0f\n", words[0], words[7], moments[0], moments[1], moments[2]);
  cudaFree(words);
  cudaFree(moments);
}

int main() {
  show<curandState>("XORWOW");
  show<curandStatePhilox4_32_10_t>("Philox");
  show<curandStateMRG32k3a>("MRG32k3a");
}
