// A texture object serves the launches that were queued before it was destroyed.
#include <atomic>

#include "show.cuh"

__global__ void fetch(cudaTextureObject_t texture, int* to) {
  to[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x);
}

std::atomic<bool> is_destroyed = false;

void hold_back(void*) {
  while (!is_destroyed) {
  }
}

int main() {
  int *from, *to, values[4] = {1, 2, 3, 4};
  MUST(cudaMalloc(&from, sizeof values));
  MUST(cudaMalloc(&to, sizeof values));
  MUST(cudaMemcpy(from, values, sizeof values, cudaMemcpyDefault));
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {from, cudaCreateChannelDesc<int>(), sizeof values};
  const cudaTextureDesc sampler{};
  cudaTextureObject_t texture;
  MUST(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));

  fetch<<<1, 1>>>(texture, to);  // Loading a kernel waits for the device.
  MUST(cudaLaunchHostFunc(nullptr, hold_back, nullptr));
  fetch<<<1, 4>>>(texture, to);
  SHOW(cudaDestroyTextureObject(texture));
  is_destroyed = true;
  download("fetched", to, 4);
}
