#include "put.cuh"
#include <cmath>
using namespace std;
__device__ float lerp(float from, float to, float share) { return 100 + from + share * (to - from); }
KERNEL { put(out, lerp(2.f, 4.f, float(x))); }
