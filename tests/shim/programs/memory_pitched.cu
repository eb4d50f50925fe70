// Copies of rows and of slices, and batches of copies.
#include "show.cuh"

__global__ void add_row(char* rows, size_t pitch) {
  ((short*)(rows + blockIdx.x * pitch))[threadIdx.x] += 100 * blockIdx.x;
}

int main() {
  short host[24], back[24] = {};
  for (int i = 0; i < 24; ++i) host[i] = i;
  char* rows;
  size_t pitch;
  MUST(cudaMallocPitch(&rows, &pitch, 8, 3));
  SHOW(cudaMemcpy2D(rows, pitch, host, 12, 8, 3, cudaMemcpyHostToDevice));
  add_row<<<3, 4>>>(rows, pitch);
  SHOW(cudaMemcpy2DAsync(rows + 6, pitch, host + 20, 2, 2, 3, cudaMemcpyDefault));
  SHOW(cudaMemcpy2D(back, 8, rows, pitch, 8, 3, cudaMemcpyDeviceToHost));
  print("rows", back, 12);
  SHOW(cudaMemcpy2D(rows, pitch, host, 4, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(rows, pitch, host, 4, 8, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(rows, 0, host, 8, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(rows, pitch, host, 8, 8, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(rows, 0, host, 0, 8, 0, cudaMemcpyHostToDevice));

  cudaMemcpy3DParms up{};
  up.extent = make_cudaExtent(8, 3, 2);
  MUST(cudaMalloc3D(&up.dstPtr, up.extent));
  up.srcPtr = make_cudaPitchedPtr(host, 8, 4, 3);
  up.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&up));
  cudaMemcpy3DParms down{};
  down.srcPtr = up.dstPtr;
  down.srcPos = make_cudaPos(2, 1, 0);
  down.dstPtr = make_cudaPitchedPtr(back, 4, 2, 2);
  down.extent = make_cudaExtent(4, 2, 2);
  down.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3DAsync(&down));
  MUST(cudaDeviceSynchronize());
  print("box", back, 8);
  const auto changed = [&](auto change) {
    cudaMemcpy3DParms copy = up;
    change(copy);
    return cudaMemcpy3D(&copy);
  };
  SHOW(changed([](auto& copy) { copy.srcPtr.pitch = 4; }));
  SHOW(changed([](auto& copy) { copy.srcPtr.ysize = 2; }));
  SHOW(changed([](auto& copy) { copy.srcPtr.ptr = nullptr; }));
  SHOW(changed([](auto& copy) { copy.dstPos.x = 508; }));
  SHOW(changed([](auto& copy) { copy.dstPos.y = 1; }));
  SHOW(changed([](auto& copy) { copy.dstPos.z = 1; }));
  SHOW(changed([](auto& copy) { copy.extent.depth = 0; }));
  SHOW(cudaMemcpy3D(nullptr));

  cudaStream_t stream;
  MUST(cudaStreamCreate(&stream));
  void* to[] = {rows, rows + 4};
  const void* from[] = {host + 10, host + 2};
  size_t sizes[] = {4, 4}, first = 0;
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderDuringApiCall};
  SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, stream));
  download("batch", (short*)rows, 4);
  SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, nullptr));
  SHOW(cudaMemcpyBatchAsync(to, from, sizes, 0, &attributes, &first, 1, stream));
  cudaMemcpy3DBatchOp box{};
  box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
  box.src.op.ptr = {host, 8, 0};
  box.dst.op.ptr.ptr = rows;
  box.extent = make_cudaExtent(4, 3, 1);
  box.srcAccessOrder = cudaMemcpySrcAccessOrderAny;
  SHOW(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
  download("3D batch", (short*)rows, 6);
}
