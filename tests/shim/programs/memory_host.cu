// Pinned and registered memory, which the host and kernels use in turn.
// exec: --check race,uninitialized
#include "show.cuh"

__global__ void add(int* values, int step) { values[threadIdx.x] += step; }

int main() {
  int *pinned, *mapped = nullptr, *device;
  SHOW(cudaHostAlloc(&pinned, 16, cudaHostAllocMapped | cudaHostAllocPortable));
  SHOW(cudaHostGetDevicePointer(&mapped, pinned + 1, 0));
  VALUE(mapped == pinned + 1);
  for (int i = 0; i < 4; ++i) pinned[i] = i;
  add<<<1, 4>>>(pinned, 10);
  MUST(cudaDeviceSynchronize());
  pinned[0] = 7;
  add<<<1, 3>>>(mapped, 100);
  MUST(cudaDeviceSynchronize());
  print("pinned", pinned, 4);

  unsigned flags = 0;
  SHOW(cudaHostGetFlags(&flags, pinned));
  VALUE(flags);
  MUST(cudaMallocHost(&mapped, 16));
  SHOW(cudaHostGetFlags(&flags, mapped));
  VALUE(flags);
  SHOW(cudaHostAlloc(&mapped, 16, 0x100));
  SHOW(cudaMallocHost(&mapped, 0));
  VALUE(mapped == nullptr);

  int* own = (int*)aligned_alloc(4096, 8192);
  for (int i = 0; i < 4; ++i) own[i] = -i;
  SHOW(cudaHostGetDevicePointer(&mapped, own, 0));
  SHOW(cudaHostGetFlags(&flags, own));
  SHOW(cudaHostUnregister(own));
  SHOW(cudaHostRegister(own, 8192, cudaHostRegisterMapped));
  SHOW(cudaHostGetFlags(&flags, own));
  VALUE(flags);
  SHOW(cudaHostGetDevicePointer(&mapped, own, 0));
  add<<<1, 4>>>(mapped, 1);
  MUST(cudaDeviceSynchronize());
  print("registered", own, 4);

  MUST(cudaMalloc(&device, 16));
  SHOW(cudaHostRegister(own + 1024, 64, 0));
  SHOW(cudaHostRegister(pinned, 16, 0));
  SHOW(cudaHostRegister(device, 16, 0));
  SHOW(cudaHostRegister(nullptr, 16, 0));
  SHOW(cudaHostRegister(&flags, 0, 0));
  SHOW(cudaHostGetDevicePointer(&mapped, own, 1));
  SHOW(cudaHostGetDevicePointer(&mapped, device, 0));
  SHOW(cudaHostUnregister(own + 1));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaFreeHost(own));
  SHOW(cudaHostUnregister(own));
  SHOW(cudaFreeHost(pinned + 1));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFreeHost(nullptr));
}
