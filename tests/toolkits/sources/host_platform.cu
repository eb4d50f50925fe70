#include "put.cuh"
KERNEL {
#if defined(__x86_64__) || defined(__aarch64__)
  put(out, 1);
#endif
#if defined(__linux__) && defined(__unix__) && !defined(_WIN32)
  put(out, 2);
#endif
#if defined(__NVCC__) && defined(__CUDACC__) && __GNUC__ >= 5
  put(out, 3);
#endif
}
