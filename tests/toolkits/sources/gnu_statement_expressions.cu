// compiler: nvcc
#include "put.cuh"
#define LARGER(a, b) ({ __typeof__(a) first = (a); typeof(b) second = (b); first > second ? first : second; })
KERNEL { put(out, LARGER(n++, 4)), put(out, n, n ?: 3); }
