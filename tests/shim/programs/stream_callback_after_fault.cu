// A callback that follows a fault gets its status, and a host function does not run.
// faults: on purpose
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

__global__ void store(int* to) { *to = 1; }

std::atomic<bool> is_open, has_run;
std::atomic<int> seen{-1};

int main() {
  int* valid;
  cudaMalloc(&valid, sizeof(int));
  store<<<1, 1>>>(valid);
  cudaDeviceSynchronize();
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaLaunchHostFunc(stream, [](void*) { while (!is_open) std::this_thread::yield(); }, nullptr);
  store<<<1, 1, 0, stream>>>(nullptr);
  cudaLaunchHostFunc(stream, [](void*) { has_run = true; }, nullptr);
  cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t status, void*) { seen = status; }, nullptr, 0);
  is_open = true;
  printf("%s\n", cudaGetErrorName(cudaStreamSynchronize(stream)));
  for (int i = 0; i < 500 && seen < 0; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  printf("callback: %s\n", cudaGetErrorName(static_cast<cudaError_t>(seen.load())));
  printf("host function ran: %d\n", has_run.load());
}
