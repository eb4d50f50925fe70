#include "put.cuh"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdint>
KERNEL {
  const __half2 h = __floats2half2_rn(x, n);
  put(out, __low2float(__hmul2(h, h)), __half2float(__hadd(h.x, h.y)), __bfloat162float(__float2bfloat16(x * 1.01)), std::uint16_t(__half_as_ushort(h.x)));
}
