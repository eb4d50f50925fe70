// Separate compilation: functions, kernels and variables of another translation unit.
// nvcc: -rdc=true parts/linked_part.cu -arch=sm_90
#include "show.cuh"

extern __device__ int offset;
extern __managed__ int calls;
static __device__ int own = 1;
__device__ int scaled(int value);
__global__ void add_offset(int* values);

__device__ int (*chosen)(int) = scaled;

__global__ void apply(int* values) { values[threadIdx.x] = chosen(threadIdx.x) + own; }

int main() {
  int *values, number = 1000;
  MUST(cudaMalloc(&values, 16));
  apply<<<1, 4>>>(values);
  download("scaled", values, 4);
  VALUE(calls);
  SHOW(cudaMemcpyToSymbol(offset, &number, sizeof number));
  add_offset<<<1, 4>>>(values);
  download("offset", values, 4);
  SHOW(cudaMemcpyFromSymbol(&number, own, sizeof number));
  VALUE(number);
}
