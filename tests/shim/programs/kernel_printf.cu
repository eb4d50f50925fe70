// The device's printf reaches standard output when the host synchronises.
#include "show.cuh"

__global__ void say(const int step) { printf("device %d, lane %d\n", step, threadIdx.x); }

__global__ void formats() {
  printf("%5d|%-4u|%llx|%c|%s|%8.3f|%e|%%\n", -3, 7U, 1ULL << 40, 'x', "text", 3.14159F, 1e10);
}

int main() {
  int *memory, number;
  cudaEvent_t event;
  MUST(cudaMalloc(&memory, 4));
  MUST(cudaMemset(memory, 0, 4));
  MUST(cudaEventCreate(&event));
  formats<<<1, 1>>>();
  MUST(cudaDeviceSynchronize());

  say<<<1, 3>>>(1);
  puts("before the stream's end");
  MUST(cudaStreamSynchronize(0));
  say<<<1, 1>>>(2);
  puts("before the copy");
  MUST(cudaMemcpy(&number, memory, 4, cudaMemcpyDeviceToHost));
  say<<<1, 1>>>(3);
  MUST(cudaEventRecord(event));
  puts("before the event");
  MUST(cudaEventSynchronize(event));
  say<<<1, 1>>>(4);
  puts("before the reset");
  MUST(cudaDeviceReset());
  say<<<1, 1>>>(5);
  puts("before the exit");
}
