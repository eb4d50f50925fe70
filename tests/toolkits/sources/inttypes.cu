#include "put.cuh"
#include <cinttypes>
__device__ double letters(const char* text) {
  double sum = 0;
  while (*text) sum = sum * 256 + *text++;
  return sum;
}
#define FORMATS(name) put(out, letters(PRId##name PRIi##name), letters(PRIo##name PRIu##name), letters(PRIx##name PRIX##name))
KERNEL {
  FORMATS(8), FORMATS(16), FORMATS(32), FORMATS(64), FORMATS(PTR), FORMATS(MAX);
  FORMATS(LEAST8), FORMATS(LEAST16), FORMATS(LEAST32), FORMATS(LEAST64);
  FORMATS(FAST8), FORMATS(FAST16), FORMATS(FAST32), FORMATS(FAST64);
  put(out, std::uint64_t(n));
}
