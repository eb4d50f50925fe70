#include "put.cuh"
#include <cmath>
#define ALL(v) put(out, bool(std::isnan(v)), bool(std::isinf(v)), bool(std::isfinite(v)), bool(std::signbit(v)))
KERNEL { ALL(x), ALL(-n), ALL(x - x), ALL(float(1e-40 * x)), ALL(-HUGE_VAL * x), ALL(NAN * float(x)); }
