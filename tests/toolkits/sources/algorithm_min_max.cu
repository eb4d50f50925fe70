#include "put.cuh"
#include <algorithm>
KERNEL { put(out, std::min(n, 3), std::max(x, 2.5), std::clamp(n, 0, 5), std::max(n, 9, [](int a, int b) { return a > b; })); }
