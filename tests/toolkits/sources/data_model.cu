#include "put.cuh"
KERNEL {
  put(out, __CHAR_BIT__, __SIZEOF_POINTER__, __SIZEOF_LONG__, __SIZEOF_INT128__, __INT_MAX__);
  put(out, __LONG_MAX__, __SIZE_MAX__, __FLT_MAX__, __DBL_EPSILON__, __FLT_MANT_DIG__);
  put(out, sizeof(__SIZE_TYPE__), (__UINT32_TYPE__)-1, char(-1) < 0, sizeof(wchar_t));
}
