// from: 12.9
// flags: -std=c++20
#include "put.cuh"
#include <bit>
KERNEL {
  const unsigned u = n;
  put(out, std::rotl(u, 30), std::bit_cast<int>(float(x)), std::endian::native == std::endian::little);
}
