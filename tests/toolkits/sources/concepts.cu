// from: 12.4
// flags: -std=c++20
#include "put.cuh"
#include <concepts>
__device__ int kind(std::integral auto) { return 1; }
__device__ int kind(std::floating_point auto) { return 2; }
KERNEL { put(out, kind(n), kind(x), std::same_as<int, long>, std::convertible_to<int, double>); }
