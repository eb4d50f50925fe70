// from: 12.4
#include "put.cuh"
#include <cstdint>
#include <cuda/barrier>
KERNEL {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  init(&barrier, 1);
  barrier.arrive_and_wait();
  put(out, sizeof barrier, std::uint64_t(n));
}
