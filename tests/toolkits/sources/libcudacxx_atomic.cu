// from: 12.4
#include "put.cuh"
#include <atomic>
#include <cstdint>
#include <cuda/atomic>
__device__ std::uint64_t total = 3;
KERNEL { const cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device> ref(total); put(out, ref.fetch_add(n, cuda::memory_order_relaxed)), put(out, ref.load()); }
