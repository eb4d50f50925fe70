// from: 12.6
// flags: -std=c++20
#include "put.cuh"
#include <functional>
#include <numeric>
KERNEL {
  int v[5];
  std::iota(v, v + 5, n);
  put(out, std::accumulate(v, v + 5, 1, std::multiplies<>()), std::inner_product(v, v + 5, v, 0));
  std::partial_sum(v, v + 5, v);
  put(out, v[4], std::midpoint(n, 20));
}
