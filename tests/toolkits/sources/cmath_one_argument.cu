#include "put.cuh"
#include <cmath>
#define ALL(name) put(out, std::name(x / 4), std::name(float(x) / 4), std::name(n / 7), name##f(0.25f * n / 7), sizeof(std::name(1.f)) + 16 * sizeof(std::name(1)))
KERNEL {
  ALL(acos), ALL(asin), ALL(atan), ALL(cos), ALL(sin), ALL(tan), ALL(acosh), ALL(asinh), ALL(atanh);
  ALL(cosh), ALL(sinh), ALL(tanh), ALL(exp), ALL(exp2), ALL(expm1), ALL(log), ALL(log10), ALL(log1p);
  ALL(log2), ALL(logb), ALL(cbrt), ALL(fabs), ALL(sqrt), ALL(erf), ALL(erfc), ALL(lgamma), ALL(tgamma);
  ALL(ceil), ALL(floor), ALL(nearbyint), ALL(rint), ALL(lrint), ALL(llrint), ALL(round), ALL(lround);
  ALL(llround), ALL(trunc), ALL(ilogb);
}
