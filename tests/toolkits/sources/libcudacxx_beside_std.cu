// from: 12.4
#include "put.cuh"
#include <cstddef>
#include <limits>
#include <type_traits>
#include <cuda/std/array>
#include <cuda/std/chrono>
#include <cuda/std/complex>
#include <cuda/std/tuple>
#include <cmath>
KERNEL {
  const cuda::std::array<double, 2> a{x, 2};
  put(out, cuda::std::abs(cuda::std::complex<double>(3, 4)), cuda::std::get<1>(cuda::std::make_tuple(1, n)), std::sqrt(a[1]));
  put(out, cuda::std::numeric_limits<cuda::std::int64_t>::max(), std::numeric_limits<float>::digits);
}
