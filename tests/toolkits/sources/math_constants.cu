#include "put.cuh"
#include <math_constants.h>
KERNEL { put(out, CUDART_PI_F, CUDART_INF_F > x, CUDART_SQRT_TWO); }
