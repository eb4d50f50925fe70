// It checks its results, but no status.
#include <cstdlib>

__global__ void reverse(int* data, int count) {
  __shared__ int staged[64];
  const int i = threadIdx.x;
  if (i < count) staged[i] = data[i];
  __syncthreads();
  if (i < count) data[i] = staged[count - 1 - i];
}

int main(int, char** words) {
  const int count = atoi(words[1]);
  int host[64], *data = nullptr;
  for (int i = 0; i < count; ++i) host[i] = i;
  cudaMalloc(&data, count * sizeof(int));
  cudaMemcpy(data, host, count * sizeof(int), cudaMemcpyHostToDevice);
  reverse<<<1, 64>>>(data, count);
  cudaMemcpy(host, data, count * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < count; ++i) {
    if (host[i] != count - 1 - i) return 1;
  }
}
