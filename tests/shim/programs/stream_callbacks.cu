// Host functions and callbacks run in their stream's order, and may not call CUDA.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void twice(int* value) { *value *= 2; }

cudaStream_t stream;

void add_three(void* value) { *static_cast<int*>(value) += 3; }

void report(cudaStream_t own, cudaError_t status, void* value) {
  printf("callback: own stream %d, %s, value %d\n", own == stream, cudaGetErrorName(status),
         *static_cast<int*>(value));
}

void allocate(void*) {
  void* memory;
  SHOW(cudaMalloc(&memory, 16));
}

int main() {
  int* value;
  cudaMallocHost(&value, sizeof(int));
  *value = 1;
  cudaStreamCreate(&stream);
  for (int turn = 0; turn < 3; ++turn) {
    twice<<<1, 1, 0, stream>>>(value);
    cudaLaunchHostFunc(stream, add_three, value);
    cudaStreamAddCallback(stream, report, value, 0);
  }
  cudaStreamAddCallback(nullptr, report, value, 0);
  cudaLaunchHostFunc(stream, allocate, nullptr);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaStreamAddCallback(stream, report, value, 1));
  SHOW(cudaStreamAddCallback(stream, nullptr, value, 0));
}
