// from: 12.4
// flags: -std=c++20
#include "put.cuh"
#include <utility>
template <std::size_t... I> __device__ int sum(std::index_sequence<I...>) { return (I + ...); }
KERNEL {
  auto pair = std::make_pair(n, x);
  int other = 3;
  std::swap(pair.first, other);
  const auto [a, b] = std::move(pair);
  put(out, a, b, std::exchange(other, 9), std::get<1>(pair), sum(std::make_index_sequence<5>()));
  put(out, other, std::pair(1, 2) < std::pair(1, n));
}
