#include "put.cuh"
#include <cstdlib>
#include <cstring>
KERNEL {
  int* p = static_cast<int*>(std::malloc(2 * sizeof(int)));
  std::memset(p, 1, 8);
  std::memcpy(p, &n, sizeof n);
  put(out, p[0], p[1], std::abs(-n), std::labs(-8L * n), std::llabs(-9LL * n), EXIT_FAILURE);
  std::free(p);
}
