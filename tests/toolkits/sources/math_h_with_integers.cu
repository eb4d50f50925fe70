#include "put.cuh"
#include <math.h>
KERNEL { put(out, sqrt(n), pow(2, n), fmax(float(x), 0.25), log2(n + 1u), floor(n), atan2(n, x)); }
