#include "put.cuh"
#include <cmath>
#define ALL(name) put(out, std::name(x, 0.4), std::name(float(x), 0.4f), std::name(n, 2), std::name(float(x), 0.4), name##f(x, 2), sizeof(std::name(1.f, 1.f)) + 16 * sizeof(std::name(1.f, 1)))
KERNEL {
  ALL(atan2), ALL(hypot), ALL(pow), ALL(fmod), ALL(remainder), ALL(copysign), ALL(nextafter);
  ALL(fdim), ALL(fmax), ALL(fmin);
  put(out, std::fma(x, x, 1.0), std::fma(float(x), 2.f, 1.f), std::fma(n, 2, x), std::fmaf(x, 2, 1));
}
