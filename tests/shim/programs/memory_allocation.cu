// Plain, pitched and 3D allocations, and what freeing refuses.
#include "show.cuh"

int main() {
  char *a = nullptr, *b = (char*)8, *pinned = nullptr, local = 0;
  SHOW(cudaMalloc(&a, 100));
  VALUE((size_t)a % 256);
  SHOW(cudaMalloc(&b, 0));
  VALUE(b == nullptr);
  b = (char*)8;
  SHOW(cudaMalloc(&b, 1ULL << 50));
  VALUE(b == nullptr);
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaMalloc(&b, ~0ULL));
  SHOW(cudaMalloc((void**)nullptr, 4));

  MUST(cudaMallocHost(&pinned, 16));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(a + 1));
  SHOW(cudaFree(&local));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(a));
  SHOW(cudaFree(a));
  SHOW(cudaFree(a));

  size_t pitch = 7;
  SHOW(cudaMallocPitch(&a, &pitch, 100, 3));
  VALUE(pitch);
  SHOW(cudaMallocPitch(&a, &pitch, 513, 1));
  VALUE(pitch);
  SHOW(cudaMallocPitch(&a, &pitch, 0, 3));
  VALUE(a == nullptr && pitch == 0);
  SHOW(cudaMallocPitch(&a, &pitch, 1 << 30, 1 << 30));
  SHOW(cudaMallocPitch(&a, nullptr, 4, 4));

  cudaPitchedPtr volume{};
  SHOW(cudaMalloc3D(&volume, make_cudaExtent(40, 3, 2)));
  printf("%zu %zu %zu\n", volume.pitch, volume.xsize, volume.ysize);
  SHOW(cudaFree(volume.ptr));
  SHOW(cudaMalloc3D(&volume, make_cudaExtent(40, 3, 0)));
  VALUE(volume.ptr == nullptr);

  size_t free = 0, total = 0;
  SHOW(cudaMemGetInfo(&free, &total));
  VALUE(free > 0 && free <= total);
  SHOW(cudaMemGetInfo(nullptr, &total));
}
