#include "put.cuh"
#include <climits>
KERNEL {
  put(out, CHAR_BIT, SCHAR_MIN, SCHAR_MAX, UCHAR_MAX, CHAR_MIN, CHAR_MAX, MB_LEN_MAX, SHRT_MIN);
  put(out, SHRT_MAX, USHRT_MAX, INT_MIN, INT_MAX, UINT_MAX, LONG_MIN, LONG_MAX, ULONG_MAX);
  put(out, LLONG_MIN, LLONG_MAX, ULLONG_MAX);
#if CHAR_MIN < 0 && CHAR_MAX == 127 && LONG_MAX > INT_MAX
  put(out, 1);
#endif
}
