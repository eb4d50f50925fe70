// CUDA in threads, in forked children, and in static constructors and destructors. At the exit a
// kernel is still running.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "show.cuh"

__global__ void add(int* value) { atomicAdd(value, 1); }

__global__ void nap() {
  for (int i = 0; i < 100; ++i) __nanosleep(100000);
}

void in_child(const char* label, const char* visible_devices) {
  fflush(stdout);
  if (fork() == 0) {
    int count = -1;
    void* memory;
    if (visible_devices) setenv("CUDA_VISIBLE_DEVICES", visible_devices, 1);
    puts(label);
    SHOW(cudaMalloc(&memory, 4));
    if (visible_devices) SHOW(cudaGetDeviceCount(&count));
    _exit(0);
  }
  wait(nullptr);
}

struct Counter {
  int* value;

  Counter() {
    in_child("a child of a process that has not started CUDA", nullptr);
    in_child("no visible device", "");
    in_child("one, before an invalid one", "0,-1,0");
    MUST(cudaMalloc(&value, 4));
    MUST(cudaMemset(value, 0, 4));
  }
  ~Counter() {
    cudaFree(value);  // Whether the runtime is still there is not specified.
    puts("destroyed");
  }
} counter;

int main() {
  std::thread threads[4];
  for (std::thread& thread : threads) thread = std::thread([] { add<<<2, 8>>>(counter.value); });
  for (std::thread& thread : threads) thread.join();
  download("added", counter.value, 1);
  in_child("a child of one that has", nullptr);
  nap<<<1, 1>>>();
}
