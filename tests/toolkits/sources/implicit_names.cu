#include "put.cuh"
KERNEL {
  put(out, INT_MAX, LLONG_MIN, CHAR_MIN, MAXFLOAT, HUGE_VALF > 0, M_PI, M_SQRT2f, RAND_MAX);
  put(out, PATH_MAX, EOF, FP_NAN, FP_NORMAL, LONG_BIT, SSIZE_MAX, uint(-n), ushort(-n));
  put(out, sizeof(ssize_t), sizeof(ulong), int64_t(-n), int8_t(n * 40));
}
