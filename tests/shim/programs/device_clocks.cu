// Timing as NVIDIA's samples do it, and the formats of the device's printf.
// nvcc: -arch=sm_75 --use_fast_math
#include <cstdio>

__global__ void spin(long long ticks, bool* has_waited) {
  const clock_t start = clock();
  const long long start64 = clock64();
  unsigned multiprocessor = 0, multiprocessors = 0;
  asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(multiprocessor), "=r"(multiprocessors));
  while (clock64() - start64 < ticks) __nanosleep(100);
  *has_waited = unsigned(clock() - start) >= ticks && multiprocessor < multiprocessors;
}

__global__ void formats(float x) {
  printf("[%5d] [%-5u] [%+ld] [%#llx] [%o] [%c] [%%]\n", -3, 4U, 5L, 1ULL << 40, 8, 'c');
  printf("[%8.3f] [%e] [%g] [%10s] [%.2s] [%hd]\n", x, x, x * 1e9F, "right", "cut", short(-2));
  printf("%.3f %.3f %.3f %.3f\n", sinf(x), expf(x), powf(x, 2.5F), 1 / sqrtf(x));
}

int main() {
  int kilohertz = 0;
  cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
  bool* has_waited = nullptr;
  cudaMallocHost(&has_waited, 1);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int i = 0; i < 4; ++i) spin<<<1, 1>>>(5LL * kilohertz, has_waited);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  printf("waited: %d; at least 15 of 20 ms: %d\n", *has_waited, milliseconds >= 15);
  formats<<<1, 1>>>(1.5F);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
