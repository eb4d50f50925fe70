// Arrays, their descriptions, and the copies to and from them.
#include "show.cuh"

void describe(cudaArray_t array) {
  cudaChannelFormatDesc channels;
  cudaExtent extent;
  unsigned flags;
  MUST(cudaArrayGetInfo(&channels, &extent, &flags, array));
  printf("%d %d %d %d of kind %d; %zu x %zu x %zu; flags %u\n", channels.x, channels.y, channels.z,
         channels.w, channels.f, extent.width, extent.height, extent.depth, flags);
}

cudaError_t make(cudaChannelFormatDesc channels, cudaExtent extent = {4, 4, 0},
                 unsigned flags = 0) {
  cudaArray_t array = nullptr;
  const cudaError_t status = cudaMalloc3DArray(&array, &channels, extent, flags);
  if (array) describe(array);
  return status;
}

int main() {
  const cudaChannelFormatDesc shorts = cudaCreateChannelDesc<short>();
  short host[24], back[24] = {}, *device;
  for (int i = 0; i < 24; ++i) host[i] = i;
  cudaArray_t a, b, volume;
  SHOW(cudaMallocArray(&a, &shorts, 4, 4));
  MUST(cudaMallocArray(&b, &shorts, 3, 4));
  MUST(cudaMalloc(&device, 32));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 12, 8, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(a, 4, 1, host, 14, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DFromArray(back, 8, a, 0, 0, 8, 4, cudaMemcpyDeviceToHost));
  print("wrapped", back, 16);
  SHOW(cudaMemcpyArrayToArray(b, 0, 0, a, 2, 0, 24));
  SHOW(cudaMemcpy2DArrayToArray(b, 2, 2, a, 0, 0, 4, 2));
  SHOW(cudaMemcpyFromArrayAsync(device, b, 0, 0, 24, cudaMemcpyDeviceToDevice));
  download("between arrays", device, 12);

  SHOW(cudaMalloc3DArray(&volume, &shorts, make_cudaExtent(4, 3, 2)));
  cudaMemcpy3DParms up{};
  up.srcPtr = make_cudaPitchedPtr(host, 8, 4, 3);
  up.dstArray = volume;
  up.extent = make_cudaExtent(4, 3, 2);
  up.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&up));
  cudaMemcpy3DParms down{};
  down.srcArray = volume;
  down.srcPos = make_cudaPos(1, 1, 1);
  down.dstPtr = make_cudaPitchedPtr(back, 6, 3, 2);
  down.extent = make_cudaExtent(3, 2, 1);
  down.kind = cudaMemcpyDefault;
  SHOW(cudaMemcpy3D(&down));
  print("box", back, 6);

  up.dstPos.x = 1;
  SHOW(cudaMemcpy3D(&up));
  down.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&down));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 12, 10, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(a, 0, 1, host, 8, 8, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 4, 8, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, host, 8, 8, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToArray(a, 0, 0, host, 34, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, host, 8, 8, 4, cudaMemcpyHostToDevice));

  SHOW(make(cudaCreateChannelDesc<uchar4>(), {5, 0, 0}));
  SHOW(make(cudaCreateChannelDescHalf2(), {5, 0, 3}, cudaArrayLayered));
  SHOW(make(cudaCreateChannelDesc<float>(), {2, 2, 6},
            cudaArrayCubemap | cudaArraySurfaceLoadStore));
  SHOW(make({8, 8, 8, 0, cudaChannelFormatKindUnsigned}));
  SHOW(make({8, 16, 0, 0, cudaChannelFormatKindUnsigned}));
  SHOW(make({8, 0, 0, 0, cudaChannelFormatKindFloat}));
  SHOW(make(cudaCreateChannelDesc<double>()));
  SHOW(make(shorts, {0, 4, 0}));
  SHOW(make(shorts, {4, 0, 4}));
  SHOW(make(shorts, {4, 5, 6}, cudaArrayCubemap));
  SHOW(make(shorts, {4, 1 << 20, 0}));
  SHOW(cudaMallocArray(&b, &shorts, 0, 4));
  SHOW(cudaMallocArray(&b, &shorts, 4, 4, cudaArrayLayered));
  SHOW(cudaFreeArray(a));
  SHOW(cudaFreeArray(nullptr));
}
