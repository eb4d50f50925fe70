#include "put.cuh"
#include <cuda_fp8.h>
KERNEL { put(out, float(__nv_fp8_e4m3(float(x * n))), float(__nv_fp8_e5m2(float(x * n)))); }
