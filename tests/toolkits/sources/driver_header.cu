#include "put.cuh"
#include <cuda.h>
KERNEL { put(out, CUDA_VERSION >= 12000, sizeof(CUtensorMap), sizeof(cuuint64_t), uint32_t(-n)); }
