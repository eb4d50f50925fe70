#include "put.cuh"
KERNEL {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  put(out, 1);
#endif
#if BYTE_ORDER == LITTLE_ENDIAN && __BYTE_ORDER != __BIG_ENDIAN
  put(out, 2);
#endif
  put(out, __BYTE_ORDER__, __FLOAT_WORD_ORDER__, __WORDSIZE);
}
