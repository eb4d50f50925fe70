// Each source's kernel is called with x = 1.5 and n = 7, and puts what it computes.
#pragma once

#define KERNEL extern "C" __global__ void k(double* out, double x, int n)

template <class... Values>
__device__ void put(double*& out, Values... values) {
  ((*out++ = static_cast<double>(values)), ...);
}
