// flags: -DNDEBUG
#include "put.cuh"
__device__ int quiet(int n) { assert(++n > 0); return n; }
#undef NDEBUG
#include <assert.h>
KERNEL { assert(++n > 0); put(out, n, quiet(n)); }
