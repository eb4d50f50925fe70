// Dynamic parallelism: recursion, a tail launch and the device's heap.
// nvcc: -rdc=true
#include "show.cuh"

__global__ void fill(int* values, int begin, int end) {
  if (end - begin == 1) {
    int* square = new int(begin * begin);
    values[begin] = *square;
    delete square;
    return;
  }
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  fill<<<1, 1, 0, stream>>>(values, begin, (begin + end) / 2);
  fill<<<1, 1, 0, cudaStreamFireAndForget>>>(values, (begin + end) / 2, end);
  cudaStreamDestroy(stream);
}

__global__ void negate(int* values) { values[threadIdx.x] *= -1; }

__global__ void parent(int* values) {
  fill<<<1, 1>>>(values, 0, 8);
  negate<<<1, 4, 0, cudaStreamTailLaunch>>>(values);
  negate<<<1, 2000>>>(values);
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}

int main() {
  int* values;
  MUST(cudaMalloc(&values, 32));
  parent<<<1, 1>>>(values);
  SHOW(cudaDeviceSynchronize());
  download("values", values, 8);
}
