// flags: -std=c++20
#include "put.cuh"
#include <cmath>
KERNEL { put(out, std::lerp(1.0, 3.0, x), std::lerp(-2.f, 2.f, 0.25f), std::lerp(n, 9, 1), std::lerp(x, 0.1, 1.0), std::lerp(5.0, x, 0.5)); }
