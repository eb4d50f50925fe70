// compiler: nvcc
#include "put.cuh"
struct [[gnu::packed]] Packed { char c; int v; };
KERNEL { put(out, sizeof(Packed)); }
