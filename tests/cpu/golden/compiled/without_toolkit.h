#pragma once

// What language.cu needs of CUDA's headers, so that any clang compiles it beside any toolkit.

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

#include <__clang_cuda_builtin_vars.h>

extern "C" __device__ void* malloc(__SIZE_TYPE__);
extern "C" __device__ void free(void*);
