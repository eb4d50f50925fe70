// from: 12.4
#include "put.cuh"
#include <array>
KERNEL {
  std::array<int, 4> a{n, 2, 3, 4};
  int sum = 0;
  for (const int v : a) sum += v;
  const auto [first, second] = std::array{x, 2.0};
  put(out, sum, std::get<2>(a), std::size(a), *std::begin(a), a.back(), first, second, sizeof a);
}
