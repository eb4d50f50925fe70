#include "put.cuh"
#include <cmath>
KERNEL {
  int e;
  double whole;
  float small;
  put(out, std::frexp(x, &e)), put(out, e, std::frexp(n, &e)), put(out, e, std::frexp(3.f, &e));
  put(out, std::modf(x, &whole)), put(out, whole, std::modf(float(x), &small)), put(out, small);
  put(out, std::remquo(x, 0.4, &e)), put(out, e, std::remquo(float(x), 0.4f, &e));
  put(out, std::ldexp(x, n), std::ldexp(n, 2), std::scalbn(x, n), std::scalbln(float(x), 3L));
  put(out, std::abs(-n), std::abs(-x), std::abs(-7L), std::abs(short(-n)), sizeof(std::abs(-1.f)));
}
