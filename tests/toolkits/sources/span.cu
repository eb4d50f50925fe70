// from: 12.4
// flags: -std=c++20
#include "put.cuh"
#include <span>
KERNEL { int v[] = {1, 2, n, 4}; const std::span<int> all(v); put(out, all.size(), all.subspan(1, 2).back(), all.size_bytes(), all.first<2>().extent); }
