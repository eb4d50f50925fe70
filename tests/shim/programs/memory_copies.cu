// Copies in each direction, and the sizes that they refuse.
#include "show.cuh"

__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

int main() {
  int host[8] = {1, 2, 3, 4, 5, 6, 7, 8}, back[16] = {}, *a, *b, *pinned;
  MUST(cudaMalloc(&a, sizeof host));
  MUST(cudaMalloc(&b, sizeof host));
  MUST(cudaMallocHost(&pinned, sizeof host));
  SHOW(cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice));
  twice<<<1, 8>>>(a);
  SHOW(cudaMemcpy(b, a, sizeof host, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(b + 2, host, 8, cudaMemcpyDefault));
  SHOW(cudaMemcpy(pinned, b, sizeof host, cudaMemcpyDefault));
  SHOW(cudaMemcpy(back, pinned, sizeof host, cudaMemcpyHostToHost));
  print("copied", back, 8);

  // Pageable memory may be reused as soon as an asynchronous copy returns.
  cudaStream_t stream;
  MUST(cudaStreamCreate(&stream));
  for (int round = 0; round < 8; ++round) {
    twice<<<1, 8, 0, stream>>>(a);
    int value = round;
    MUST(cudaMemcpyAsync(a + round, &value, sizeof value, cudaMemcpyHostToDevice, stream));
    value = -1;
  }
  MUST(cudaMemcpyAsync(back, a, sizeof host, cudaMemcpyDeviceToHost, stream));
  print("without a wait", back, 8);
  // The null stream waits for the others.
  twice<<<1, 8, 0, stream>>>(a);
  download("after the stream", a, 8);

  SHOW(cudaMemcpy(a, back, sizeof host + 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(back, a + 4, sizeof host, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyAsync(b + 1, a, sizeof host, cudaMemcpyDeviceToDevice, stream));
  SHOW(cudaMemcpy(pinned + 1, a, sizeof host, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(a, host, ~0ULL, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(a, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, a, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(a, host, 4, (cudaMemcpyKind)7));
  SHOW(cudaMemcpy(a, host, 0, (cudaMemcpyKind)7));
  MUST(cudaFree(b));
  SHOW(cudaMemcpy(b, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceSynchronize());
}
