#include "put.cuh"
#define BOTH __host__ __device__
#define LAMBDA [=] __device__
template <class F> __device__ int twice(F f, int v) { return f(f(v)); }
KERNEL {
  put(out, twice([=] __device__ (int v) { return v * n; }, 1), twice([] BOTH (int v) { return v + 1; }, n));
  put(out, twice(LAMBDA (int v) { return v - n; }, 0), [&] __device__ { return x; }());
}
