// from: 13.0
// flags: -std=c++20
#include "put.cuh"
#include <numbers>
KERNEL { put(out, std::numbers::pi * x, std::numbers::e_v<float> * n); }
