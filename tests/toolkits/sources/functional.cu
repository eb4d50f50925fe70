// from: 12.4
// flags: -std=c++20
#include "put.cuh"
#include <functional>
KERNEL { put(out, std::plus<>()(n, x), std::less<int>()(n, 8), std::bit_xor<int>()(n, 2), std::negate<double>()(x), std::invoke([](int v) { return v * v; }, n)); }
