// Fills of one, two and three dimensions.
#include "show.cuh"

int main() {
  unsigned char *bytes, *pinned, *managed, local[8];
  MUST(cudaMalloc(&bytes, 48));
  SHOW(cudaMemset(bytes, 0x101, 48));
  SHOW(cudaMemsetAsync(bytes + 1, 2, 3));
  SHOW(cudaMemset2D(bytes + 8, 4, 3, 2, 3));
  download("rows", bytes, 24);
  MUST(cudaMemset(bytes, 0, 48));
  const cudaPitchedPtr volume = make_cudaPitchedPtr(bytes, 4, 4, 3);
  SHOW(cudaMemset3D(volume, 4, make_cudaExtent(3, 3, 4)));
  SHOW(cudaMemset3DAsync(volume, 5, make_cudaExtent(2, 2, 2)));
  download("slices", bytes, 48);

  // The host sees these with no wait.
  MUST(cudaMallocHost(&pinned, 4));
  MUST(cudaMallocManaged(&managed, 4));
  SHOW(cudaMemset(pinned, 6, 4));
  print("pinned", pinned, 4);
  SHOW(cudaMemset(managed, 7, 4));
  MUST(cudaDeviceSynchronize());
  print("managed", managed, 4);

  SHOW(cudaMemset(bytes, 0, 49));
  SHOW(cudaMemset(local, 0, 8));
  SHOW(cudaMemset(nullptr, 0, 8));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset2D(bytes, 4, 0, 5, 2));
  SHOW(cudaMemset2D(bytes, 4, 0, 5, 1));
  SHOW(cudaMemset2D(bytes, 4, 0, 4, 13));
  SHOW(cudaMemset3D(volume, 0, make_cudaExtent(4, 4, 2)));
  SHOW(cudaMemset3D(volume, 0, make_cudaExtent(4, 3, 5)));
  SHOW(cudaMemset3D(volume, 0, make_cudaExtent(5, 3, 2)));
  SHOW(cudaDeviceSynchronize());
}
