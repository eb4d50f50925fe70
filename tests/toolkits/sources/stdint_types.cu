#include "put.cuh"
#include <stdint.h>
__device__ int rank(signed char) { return 1; }
__device__ int rank(unsigned char) { return 2; }
__device__ int rank(short) { return 3; }
__device__ int rank(unsigned short) { return 4; }
__device__ int rank(int) { return 5; }
__device__ int rank(unsigned) { return 6; }
__device__ int rank(long) { return 7; }
__device__ int rank(unsigned long) { return 8; }
__device__ int rank(long long) { return 9; }
__device__ int rank(unsigned long long) { return 10; }
#define RANKS(name) put(out, rank(int##name##_t()), rank(uint##name##_t()))
KERNEL {
  RANKS(8), RANKS(16), RANKS(32), RANKS(64), RANKS(ptr), RANKS(max);
  RANKS(_least8), RANKS(_least16), RANKS(_least32), RANKS(_least64);
  RANKS(_fast8), RANKS(_fast16), RANKS(_fast32), RANKS(_fast64);
  put(out, rank(INT64_MAX), rank(UINT64_MAX), rank(INT64_C(1)), rank(UINT64_C(1)), rank(UINT32_C(1)));
  put(out, rank(INTMAX_C(1)), rank(UINTMAX_C(1)), rank(UINT16_C(1)), rank(SIZE_MAX), rank(UINT8_MAX));
}
