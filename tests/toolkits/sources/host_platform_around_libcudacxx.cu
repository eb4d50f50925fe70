// from: 12.4
#include "put.cuh"
#ifdef __GNUC__
#define ALIGNED __attribute__((aligned(32)))
#include <cuda/std/type_traits>
#include <cuda_fp16.h>
#else
#define ALIGNED
#endif
struct ALIGNED Wide { char c; };
KERNEL {
#ifdef __GNUC__
  put(out, sizeof(Wide), cuda::std::is_signed<int>::value, __half2float(__half(x)));
#endif
}
