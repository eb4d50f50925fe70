// from: 12.4
#include "put.cuh"
KERNEL {
  put(out, std::max(n, 9), std::min(x, 1.0), std::sqrt(x), std::numeric_limits<int>::max());
  put(out, std::is_same<int, int>::value, std::abs(-n), std::size_t(n));
}
