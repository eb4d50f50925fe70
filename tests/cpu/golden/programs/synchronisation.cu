// Threads that hand data to each other: by libcu++, by the intrinsics, and by PTX's barriers.

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>

#include "program.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

using BlockBarrier = cuda::barrier<cuda::thread_scope_block>;

__device__ unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

PROGRAM(barrier_with_copies) {
  __shared__ BlockBarrier barrier;
  __shared__ alignas(16) uint4 rows[threads];
  if (threadIdx.x == 0) init(&barrier, threads);
  __syncthreads();
  for (int half = 0; half < 2; ++half) {
    cuda::memcpy_async(&rows[threadIdx.x], mine(in) + 4 * half, cuda::aligned_size_t<16>(16),
                       barrier);
    barrier.arrive_and_wait();
    mine(out)[half] = rows[mine(in)[half] % threads].z;
    barrier.wait(barrier.arrive());
  }
}

PROGRAM(barrier_that_threads_leave) {
  __shared__ BlockBarrier barrier;
  __shared__ unsigned words[items][threads];
  if (threadIdx.x == 0) init(&barrier, threads);
  __syncthreads();
  for (int round = 0; round <= threadIdx.x % items; ++round) {
    words[round][threadIdx.x] = mine(in)[round];
    barrier.arrive_and_wait();
    mine(out)[round] = words[round][(threadIdx.x + 5 * items) % threads];
  }
  barrier.arrive_and_drop();
}

PROGRAM(pipeline) {
  __shared__ unsigned stages[2][threads];
  auto pipe = cuda::make_pipeline();
  for (int i = 0; i <= items; ++i) {
    pipe.producer_acquire();
    if (i < items) cuda::memcpy_async(&stages[i % 2][threadIdx.x], mine(in) + i, 4, pipe);
    pipe.producer_commit();
    if (i == 0) continue;
    cuda::pipeline_consumer_wait_prior<1>(pipe);
    __syncthreads();
    mine(out)[i - 1] = stages[(i - 1) % 2][threads - 1 - threadIdx.x];
    __syncthreads();
    pipe.consumer_release();
  }
}

PROGRAM(semaphore_within_warps) {
  static __device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);
  if (threadIdx.x % 8 != 0) return;
  lock.acquire();
  out[mine(in)[0] % 4] += mine(in)[1];
  lock.release();
}

PROGRAM(lock_by_intrinsics) {
  if (threadIdx.x % 8 != 0) return;
  while (atomicCAS(out, 0, 1) != 0) {
  }
  __threadfence();
  static_cast<volatile unsigned*>(out)[1] = static_cast<volatile unsigned*>(out)[1] + mine(in)[0];
  __threadfence();
  atomicExch(out, 0);
}

// Each block waits for the one after it, which an interpreter is likely to start later.
PROGRAM(grid_chain) {
  using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;
  unsigned sum = mine(in)[0];
  if (blockIdx.x + 1 < blocks) {
    Flag(mine(out)[tile]).wait(0, cuda::memory_order_acquire);
    sum += mine(out)[tile + 1];
  }
  mine(out)[1] = sum;
  Flag(mine(out)[0]).store(1, cuda::memory_order_release);
}

PROGRAM(last_block_sums) {
  __shared__ bool is_last;
  out[tile + thread_number()] = mine(in)[0];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(out, blocks - 1) == blocks - 1;
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  for (int block = 0; block < blocks; ++block) {
    out[1 + threadIdx.x] += out[tile + block * threads + threadIdx.x];
  }
}

PROGRAM(atomics_of_every_size) {
  const unsigned word = mine(in)[0];
  cuda::atomic_ref<unsigned char>(reinterpret_cast<unsigned char*>(out)[word % 8]) += word >> 8;
  cuda::atomic_ref<short>(reinterpret_cast<short*>(out + 2)[word % 4]).fetch_max(word >> 8);
  cuda::atomic_ref<float>(reinterpret_cast<float*>(out)[4]).fetch_min(real(word));
  cuda::atomic_ref<double>(reinterpret_cast<double*>(out)[3]).fetch_add(word);
}

PROGRAM(latch) {
  __shared__ alignas(16) char memory[sizeof(cuda::latch<cuda::thread_scope_block>)];
  __shared__ unsigned words[32];
  auto* const latch = reinterpret_cast<cuda::latch<cuda::thread_scope_block>*>(memory);
  if (threadIdx.x == 0) new (latch) cuda::latch<cuda::thread_scope_block>(32);
  __syncthreads();
  if (threadIdx.x % 4 == 3) {
    words[threadIdx.x / 4] = mine(in)[0];
    latch->count_down();
  }
  latch->wait();
  mine(out)[0] = words[mine(in)[1] % 32];
}

// Two warps produce and two consume.
PROGRAM(named_barriers) {
  __shared__ unsigned words[64];
  for (int i = 0; i < items; ++i) {
    if (threadIdx.x < 64) {
      words[threadIdx.x] = mine(in)[i];
      asm volatile("bar.arrive 1, 128; bar.sync 2, 128;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 128;" ::: "memory");
      mine(out)[i] = words[mine(in)[i] % 64];
      asm volatile("bar.arrive 2, 128;" ::: "memory");
    }
  }
}

PROGRAM(barriers_after_exits) {
  if (threadIdx.x >= 96) return;
  mine(out)[0] = __syncthreads_count(mine(in)[0] % 2);
  mine(out)[1] = __syncthreads_or(mine(in)[1] % 128 == 0);
  if (mine(in)[2] % 4 == 0) return;
  mine(out)[2] = __ballot_sync(~0U, 1);
}

// Lanes meet at different instructions of the same kind.
PROGRAM(meetings_across_branches) {
  __shared__ unsigned words[threads];
  const unsigned word = mine(in)[0];
  if (word % 2 == 0) {
    words[threadIdx.x] = __shfl_xor_sync(~0U, word, 1);
    asm volatile("barrier.sync 3;" ::: "memory");
    mine(out)[0] = words[word / 2 % threads];
  } else {
    words[threadIdx.x] = __shfl_xor_sync(~0U, ~word, 6) + 1;
    asm volatile("barrier.sync 3;" ::: "memory");
    mine(out)[1] = words[word / 4 % threads];
  }
}

PROGRAM(mbarrier_counts_and_phases) {
  __shared__ unsigned long long barriers[threads];
  unsigned pending, before, after;
  asm volatile(R"({
    .reg .b64 state, last;
    .reg .pred done;
    mbarrier.init.shared.b64 [%3], %4;
    mbarrier.arrive.noComplete.shared.b64 state, [%3], 2;
    mbarrier.arrive_drop.noComplete.shared.b64 state, [%3], %5;
    mbarrier.pending_count.b64 %0, state;
    mbarrier.test_wait.shared.b64 done, [%3], state;
    selp.u32 %1, 1, 0, done;
    mbarrier.arrive.shared.b64 last, [%3];
    mbarrier.test_wait.parity.shared.b64 done, [%3], 0;
    selp.u32 %2, 1, 0, done;
    mbarrier.inval.shared.b64 [%3];
  })"
               : "=r"(pending), "=r"(before), "=r"(after)
               : "r"(shared_address(barriers + threadIdx.x)), "r"(threadIdx.x + 4),
                 "r"(threadIdx.x + 1)
               : "memory");
  mine(out)[0] = pending;
  mine(out)[1] = before;
  mine(out)[2] = after;
}
