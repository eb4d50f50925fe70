// NVRTC refuses a function for the host alone, such as the conversion to std::complex.

#include <thrust/detail/config.h>

#include <cukiln/std/cmath>
#include <cukiln/std/iosfwd>

#undef _CCCL_HOST
#define _CCCL_HOST __host__ __device__
#include __CUKILN_ORIGINAL
#undef _CCCL_HOST
#define _CCCL_HOST __host__
