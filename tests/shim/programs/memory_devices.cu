// Passes a buffer round all the devices, in each way. One device stands for its own peer.
// exec: --devices 3 --check race,uninitialized
#include "show.cuh"

__global__ void add_one(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x] + 1; }

int main() {
  constexpr int hops = 3, bytes = 16;
  int devices = 0, *buffers[hops], *pooled, values[4] = {1, 2, 3, 4};
  MUST(cudaGetDeviceCount(&devices));
  const int last = (hops - 1) % devices;
  for (int i = 0; i < hops; ++i) {
    MUST(cudaSetDevice(i % devices));
    MUST(cudaMalloc(&buffers[i], bytes));
  }
  MUST(cudaMemcpy(buffers[0], values, bytes, cudaMemcpyHostToDevice));
  MUST(cudaSetDevice(0));
  add_one<<<1, 4>>>(buffers[0], buffers[0]);
  MUST(cudaSetDevice(last));
  SHOW(cudaMemcpyPeer(buffers[1], 1 % devices, buffers[0], 0, bytes));
  SHOW(cudaMemcpyPeerAsync(buffers[2], last, buffers[1], 1 % devices, bytes));
  add_one<<<1, 4>>>(buffers[2], buffers[2]);
  cudaMemcpy3DPeerParms back{};
  back.srcPtr = make_cudaPitchedPtr(buffers[2], 8, 8, 2);
  back.dstPtr = make_cudaPitchedPtr(buffers[0], 8, 8, 2);
  back.srcDevice = last;
  back.extent = make_cudaExtent(8, 2, 1);
  SHOW(cudaMemcpy3DPeer(&back));
  MUST(cudaSetDevice(0));
  download("round the ring", buffers[0], 4);
  cudaPointerAttributes found{};
  MUST(cudaPointerGetAttributes(&found, buffers[2]));
  VALUE(found.device == last);

  int can = 0;
  if (last != 0) MUST(cudaDeviceCanAccessPeer(&can, 0, last));
  if (can) MUST(cudaDeviceEnablePeerAccess(last, 0));
  const int peer = can ? last : 0;
  cudaMemPool_t pool;
  MUST(cudaDeviceGetDefaultMemPool(&pool, peer));
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  SHOW(cudaMemPoolSetAccess(pool, &access, 1));
  MUST(cudaMallocFromPoolAsync(&pooled, bytes, pool, 0));
  add_one<<<1, 4>>>(pooled, buffers[can ? 2 : 0]);
  download("from the peer, into its pool", pooled, 4);
  MUST(cudaPointerGetAttributes(&found, pooled));
  VALUE(found.device == peer);
  SHOW(cudaMemcpyPeer(buffers[1], 99, buffers[0], 0, bytes));
  for (int* buffer : buffers) MUST(cudaFree(buffer));
}
