// from: 12.4
#include "put.cuh"
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#include <cstdint>
KERNEL {
  put(out, cuda::std::is_same<cuda::std::int64_t, long>::value, sizeof(cuda::std::int_fast16_t));
  put(out, cuda::std::is_same<std::uint64_t, cuda::std::size_t>::value, INT_FAST32_MAX);
}
