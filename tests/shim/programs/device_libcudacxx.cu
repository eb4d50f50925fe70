// libcu++'s atomics, semaphores, barriers and pipelines, also between the host and a kernel.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

constexpr int threads = 64, stages = 2, rounds = 4;
__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);

__global__ void locked(int* out) {
  lock.acquire();
  *out += threadIdx.x;
  lock.release();
}

__global__ void with_barrier(const int* in, int* out) {
  __shared__ alignas(16) int staged[threads];
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  const auto block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&arrived, block.size());
  block.sync();
  cuda::memcpy_async(block, staged, in, cuda::aligned_size_t<16>(sizeof staged), arrived);
  arrived.arrive_and_wait();
  cuda::atomic_ref<int, cuda::thread_scope_device>(*out).fetch_max(staged[threads - 1 - threadIdx.x]);
  block.sync();
  cg::memcpy_async(block, staged, in + threads, sizeof staged);
  cg::wait(block);
  atomicAdd(out + 1, staged[threads - 1 - threadIdx.x]);
}

__global__ void with_pipeline(const int* in, int* out) {
  __shared__ int staged[stages][threads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, stages> state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int used = 0, fetched = 0; used < rounds; ++used) {
    for (; fetched < rounds && fetched < used + stages; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, staged[fetched % stages], in + fetched * threads, sizeof staged[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    atomicAdd(out, used * staged[used % stages][threads - 1 - threadIdx.x]);
    pipeline.consumer_release();
  }
}

__global__ void count_up(cuda::atomic<int>* counter) { counter->fetch_add(1, cuda::memory_order_release); }

int main() {
  int *in = nullptr, *out = nullptr;
  cudaMallocManaged(&in, rounds * threads * sizeof(int));
  cudaMallocManaged(&out, 4 * sizeof(int));
  for (int i = 0; i < rounds * threads; ++i) in[i] = i * 7 % 97;
  cudaMemset(out, 0, 4 * sizeof(int));
  locked<<<2, 40>>>(out);
  with_barrier<<<1, threads>>>(in, out + 1);
  with_pipeline<<<1, threads>>>(in, out + 3);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("%d %d %d %d\n", out[0], out[1], out[2], out[3]);

  cuda::atomic<int>* counter = nullptr;
  cudaMallocHost(&counter, sizeof *counter);
  counter->store(0);
  count_up<<<1, 1>>>(counter);
  while (counter->load() == 0 && cudaStreamQuery(nullptr) == cudaErrorNotReady) {
  }
  printf("%d\n", counter->load());
}
