// Launches that are refused, none of which spoils the next.
#include "show.cuh"

__global__ void plain(int*) {}
__global__ void __launch_bounds__(64) bounded() {}
void on_host() {}

#define LAUNCH(...) (__VA_ARGS__, printf("%s: %s\n", #__VA_ARGS__, name_of(cudaGetLastError())))

int main() {
  LAUNCH(plain<<<1, 1025>>>(nullptr));
  LAUNCH(plain<<<1, dim3(32, 32, 2)>>>(nullptr));
  LAUNCH(plain<<<1, dim3(1, 1, 65)>>>(nullptr));
  LAUNCH(plain<<<0, 1>>>(nullptr));
  LAUNCH(plain<<<1, 0>>>(nullptr));
  LAUNCH(plain<<<dim3(1, 65536), 1>>>(nullptr));
  LAUNCH(plain<<<1, 1, 49153>>>(nullptr));
  LAUNCH(plain<<<1, 1, 49152>>>(nullptr));
  LAUNCH(plain<<<1, 1, 1 << 20>>>(nullptr));
  LAUNCH(bounded<<<1, 65>>>());
  LAUNCH(bounded<<<1, 64>>>());

  int* argument = nullptr;
  void* arguments[] = {&argument};
  cudaFuncAttributes attributes;
  SHOW(cudaLaunchKernel(plain, 1, 1, arguments));
  SHOW(cudaLaunchKernel(plain, 1, 1025, arguments));
  SHOW(cudaLaunchKernel((const void*)nullptr, 1, 1, arguments, 0, 0));
  SHOW(cudaLaunchKernel(on_host, 1, 1, arguments));
  SHOW(cudaFuncGetAttributes(&attributes, on_host));
  SHOW(cudaLaunchCooperativeKernel(plain, 100000, 1024, arguments));
  SHOW(cudaLaunchCooperativeKernel(plain, 1, 1025, arguments));
  SHOW(cudaDeviceSynchronize());
}
