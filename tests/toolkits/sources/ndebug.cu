#include "put.cuh"
#define NDEBUG
#include <assert.h>
__device__ int quiet(int n) { assert(++n > 0); return n; }
#undef NDEBUG
#include <cassert>
__device__ int loud(int n) { assert(++n > 0); return n; }
#define NDEBUG
#include <cassert>
KERNEL { assert(n == 0); put(out, quiet(n), loud(n)); }
