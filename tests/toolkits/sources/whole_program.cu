// compiler: nvcc
#include "put.cuh"
#include <dirent.h>
#include <math.h>
#include <vector>
template <class T> __device__ T lerp(T from, T to, float share) { return 100 + from + share * (to - from); }
KERNEL { put(out, lerp(1.f, 3.f, float(x))); }
int main() { std::vector<double> v(1); k<<<1, 1>>>(v.data(), 0, 0); }
