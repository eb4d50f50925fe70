#include "put.cuh"
KERNEL {
  put(out, __popc(n), __clz(n), __brev(n), __byte_perm(n, 0, 0x0123), __mul24(n, n), __saturatef(x), __float2int_rn(x));
  put(out, __shfl_sync(1, n, 0), __ballot_sync(1, true), atomicAdd(out + 200, x), min(n, 3), rsqrtf(4), __fdividef(n, 2));
}
