#include "put.cuh"
__device__ int counter = 5;
__constant__ float weights[] = {0.5f, 1.5f};
template <class T> __device__ T zero = T();
KERNEL { __shared__ int tile[4]; static int calls = 2; tile[n % 4] = n; put(out, counter += n, weights[n % 2], zero<double>, tile[3], ++calls); }
