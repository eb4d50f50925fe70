#include "put.cuh"
#include <cuComplex.h>
KERNEL { const cuDoubleComplex z = cuCmul(make_cuDoubleComplex(x, n), make_cuDoubleComplex(2, 1)); put(out, cuCreal(z), cuCimag(z), cuCabs(z)); }
