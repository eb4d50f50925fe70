// After a fault, all that needs the context fails. Each fault has a process of its own.
// faults: on purpose
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>

#include "show.cuh"

__global__ void store(int* address) { *address = 1; }
__global__ void insist(int value) { assert(value == 1); }
__global__ void trap() { __trap(); }

void after_illegal_address() {
  int *memory, number;
  size_t size;
  cudaStream_t stream;
  cudaDeviceProp properties;
  cudaFuncAttributes attributes;
  MUST(cudaMalloc(&memory, 4));
  store<<<1, 1>>>(nullptr);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaPeekAtLastError());
  store<<<1, 1>>>(memory);
  SHOW(cudaGetLastError());
  SHOW(cudaMemcpy(&number, memory, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMalloc(&memory, 4));
  SHOW(cudaStreamCreate(&stream));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaFree(memory));
  SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize));
  SHOW(cudaFuncGetAttributes(&attributes, store));
  SHOW(cudaGetDevice(&number));
  SHOW(cudaGetDeviceCount(&number));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaSetDevice(0));
  SHOW(cudaDeviceReset());
}

void misaligned() {
  char* memory;
  MUST(cudaMalloc(&memory, 16));
  store<<<1, 1>>>(reinterpret_cast<int*>(memory + 1));
}

int main() {
  void (*const cases[])() = {after_illegal_address, misaligned, [] { insist<<<1, 1>>>(2); },
                             [] { trap<<<1, 1>>>(); }};
  for (auto* fault : cases) {
    if (fork() == 0) {
      fault();
      if (fault != after_illegal_address) SHOW(cudaDeviceSynchronize());
      return 0;
    }
    wait(nullptr);
  }
}
