#include "put.cuh"
#include <initializer_list>
__device__ int sum(std::initializer_list<int> all) { int s = 0; for (const int v : all) s += v; return s; }
KERNEL { put(out, sum({1, n, 3})); }
