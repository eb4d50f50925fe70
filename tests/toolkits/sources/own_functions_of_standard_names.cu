#include "put.cuh"
#include <math.h>
#include <string.h>
struct Pair { float a, b; };
__device__ Pair sqrt(Pair p) { return {sqrtf(p.a), sqrtf(p.b)}; }
__device__ float hypot(Pair p) { return p.a + p.b; }
constexpr int square(int v) { return v * v; }
KERNEL { put(out, sqrt(Pair{4, 9}).b, hypot(Pair{1, 2}), square(n), sqrt(n)); }
