// The smallest program: a launch, and the device's printf.
#include <cstdio>

__global__ void hello(int value) { printf("hello %d\n", value); }

int main() {
  hello<<<1, 1>>>(42);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
