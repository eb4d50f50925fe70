// Events: their flags, their times, and the order that they give to streams.
#include <atomic>
#include <cstdio>
#include <thread>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

std::atomic<bool> is_open;
void gate(void*) {
  while (!is_open) std::this_thread::yield();
}

int main() {
  cudaEvent_t start, end, untimed, unused, refused;
  cudaEventCreate(&start);
  cudaEventCreate(&unused);
  SHOW(cudaEventCreateWithFlags(&end, cudaEventBlockingSync));
  SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventCreateWithFlags(&refused, cudaEventInterprocess));
  SHOW(cudaEventCreateWithFlags(&refused, 0x100));
  SHOW(cudaEventQuery(unused));
  SHOW(cudaEventSynchronize(unused));
  SHOW(cudaStreamWaitEvent(nullptr, unused));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaEventRecordWithFlags(start, nullptr, cudaEventRecordExternal));
  SHOW(cudaEventRecordWithFlags(start, nullptr, 8));
  SHOW(cudaStreamWaitEvent(nullptr, unused, cudaEventWaitExternal));
  SHOW(cudaStreamWaitEvent(nullptr, unused, 8));

  int* number;
  cudaMalloc(&number, sizeof(int));
  cudaMemset(number, 0, sizeof(int));
  append<<<1, 1>>>(number, 1);
  cudaDeviceSynchronize();
  cudaGetLastError();
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventRecord(start, first);
  cudaLaunchHostFunc(first, gate, nullptr);
  append<<<1, 1, 0, first>>>(number, 2);
  cudaEventRecord(untimed, first);
  cudaStreamWaitEvent(second, untimed);
  append<<<1, 1, 0, second>>>(number, 3);
  cudaEventRecord(end, second);
  float time = 0;
  SHOW(cudaEventQuery(end));
  SHOW(cudaStreamQuery(second));
  SHOW(cudaEventElapsedTime(&time, start, end));
  SHOW(cudaGetLastError());
  is_open = true;
  SHOW(cudaEventSynchronize(end));
  SHOW(cudaEventElapsedTime(&time, start, end));
  printf("positive %d\n", time > 0);
  SHOW(cudaEventElapsedTime(&time, end, start));
  printf("negative %d\n", time < 0);
  SHOW(cudaEventElapsedTime(&time, start, untimed));
  SHOW(cudaEventElapsedTime(&time, start, unused));
  SHOW(cudaEventElapsedTime(nullptr, start, end));
  int result = 0;
  cudaMemcpy(&result, number, sizeof result, cudaMemcpyDeviceToHost);
  printf("%d\n", result);
  cudaIpcEventHandle_t exported;
  SHOW(cudaIpcGetEventHandle(&exported, start));
  cudaEventCreateWithFlags(&refused, cudaEventInterprocess | cudaEventDisableTiming);
  SHOW(cudaIpcGetEventHandle(&exported, refused));
}
