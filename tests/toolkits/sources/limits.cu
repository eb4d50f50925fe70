// from: 12.4
#include "put.cuh"
#include <limits>
template <class T> __device__ void facts(double*& out) {
  using L = std::numeric_limits<T>;
  put(out, L::min(), L::max(), L::lowest(), L::epsilon(), L::digits, L::digits10, L::is_signed, L::is_integer, L::has_infinity, L::round_style == std::round_to_nearest);
}
KERNEL { facts<float>(out), facts<double>(out), facts<const int>(out), facts<unsigned long>(out), facts<char>(out), facts<bool>(out); }
