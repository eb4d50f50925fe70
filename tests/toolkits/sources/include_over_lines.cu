#include "put.cuh"
#inc\
lude <std\
int.h>
#include \
  "pu\
t.cuh"
KERNEL { put(out, uint8_t(n * 50), __LINE__); }
