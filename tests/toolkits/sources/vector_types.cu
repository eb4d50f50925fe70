#include "put.cuh"
#include <cuda_runtime.h>
#include <vector_types.h>
KERNEL { const float4 v = make_float4(1, x, n, 4); put(out, v.y, v.z, sizeof(float3), alignof(double2), dim3(n).y, CUDART_VERSION >= 12000); }
