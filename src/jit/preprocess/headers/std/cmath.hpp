// NVRTC has the functions for float and for double built in. This adds the standard's other
// overloads as variadic templates, so that any function of the user's is preferred to them.

#include <cukiln/std/math.h>
#include <cukiln/traits.h>

namespace __cukiln {

__device__ inline int __classify(double __x, double __least_normal) {
  if (__x != __x) return FP_NAN;
  if (__x == 0) return FP_ZERO;
  return ::isinf(__x) ? FP_INFINITE : ::fabs(__x) < __least_normal ? FP_SUBNORMAL : FP_NORMAL;
}
__device__ inline int fpclassify(float __x) { return __classify(__x, 1.17549435082228750797e-38); }
__device__ inline int fpclassify(double __x) { return __classify(__x, 2.2250738585072014e-308); }

template <class _R>
__device__ bool isnormal(_R __x) {
  return __cukiln::fpclassify(__x) == FP_NORMAL;
}
template <class _R>
__device__ bool isgreater(_R __x, _R __y) {
  return __x > __y;
}
template <class _R>
__device__ bool isgreaterequal(_R __x, _R __y) {
  return __x >= __y;
}
template <class _R>
__device__ bool isless(_R __x, _R __y) {
  return __x < __y;
}
template <class _R>
__device__ bool islessequal(_R __x, _R __y) {
  return __x <= __y;
}
template <class _R>
__device__ bool islessgreater(_R __x, _R __y) {
  return __x < __y || __x > __y;
}
template <class _R>
__device__ bool isunordered(_R __x, _R __y) {
  return __x != __x || __y != __y;
}

}  // namespace __cukiln

#define __CUKILN_PROMOTED(scope, name)                                                \
  template <class... _A, class _R = ::__cukiln::__promote<_A...>>                     \
  __device__ auto name(_A... __a) -> decltype(scope::name(static_cast<_R>(__a)...)) { \
    return scope::name(static_cast<_R>(__a)...);                                      \
  }

// For a function whose later arguments keep their types.
#define __CUKILN_FIRST_PROMOTED(name)                                               \
  template <class _T, class... _A, class = decltype(~::__cukiln::__value_of<_T>()), \
            class = ::__cukiln::__promote<_T>>                                      \
  __device__ double name(_T __x, _A... __a) {                                       \
    return ::name(static_cast<double>(__x), __a...);                                \
  }

__CUKILN_PROMOTED(, acos)
__CUKILN_PROMOTED(, acosh)
__CUKILN_PROMOTED(, asin)
__CUKILN_PROMOTED(, asinh)
__CUKILN_PROMOTED(, atan)
__CUKILN_PROMOTED(, atan2)
__CUKILN_PROMOTED(, atanh)
__CUKILN_PROMOTED(, cbrt)
__CUKILN_PROMOTED(, ceil)
__CUKILN_PROMOTED(, copysign)
__CUKILN_PROMOTED(, cos)
__CUKILN_PROMOTED(, cosh)
__CUKILN_PROMOTED(, erf)
__CUKILN_PROMOTED(, erfc)
__CUKILN_PROMOTED(, exp)
__CUKILN_PROMOTED(, exp2)
__CUKILN_PROMOTED(, expm1)
__CUKILN_PROMOTED(, fabs)
__CUKILN_PROMOTED(, fdim)
__CUKILN_PROMOTED(, floor)
__CUKILN_PROMOTED(, fma)
__CUKILN_PROMOTED(, fmax)
__CUKILN_PROMOTED(, fmin)
__CUKILN_PROMOTED(, fmod)
__CUKILN_PROMOTED(, hypot)
__CUKILN_PROMOTED(, ilogb)
__CUKILN_PROMOTED(, isfinite)
__CUKILN_PROMOTED(, isinf)
__CUKILN_PROMOTED(, isnan)
__CUKILN_PROMOTED(, lgamma)
__CUKILN_PROMOTED(, llrint)
__CUKILN_PROMOTED(, llround)
__CUKILN_PROMOTED(, log)
__CUKILN_PROMOTED(, log10)
__CUKILN_PROMOTED(, log1p)
__CUKILN_PROMOTED(, log2)
__CUKILN_PROMOTED(, logb)
__CUKILN_PROMOTED(, lrint)
__CUKILN_PROMOTED(, lround)
__CUKILN_PROMOTED(, nearbyint)
__CUKILN_PROMOTED(, nextafter)
__CUKILN_PROMOTED(, remainder)
__CUKILN_PROMOTED(, rint)
__CUKILN_PROMOTED(, round)
__CUKILN_PROMOTED(, signbit)
__CUKILN_PROMOTED(, sin)
__CUKILN_PROMOTED(, sinh)
__CUKILN_PROMOTED(, sqrt)
__CUKILN_PROMOTED(, tan)
__CUKILN_PROMOTED(, tanh)
__CUKILN_PROMOTED(, tgamma)
__CUKILN_PROMOTED(, trunc)
__CUKILN_PROMOTED(, pow)
__CUKILN_PROMOTED(::__cukiln, fpclassify)
__CUKILN_PROMOTED(::__cukiln, isnormal)
__CUKILN_PROMOTED(::__cukiln, isgreater)
__CUKILN_PROMOTED(::__cukiln, isgreaterequal)
__CUKILN_PROMOTED(::__cukiln, isless)
__CUKILN_PROMOTED(::__cukiln, islessequal)
__CUKILN_PROMOTED(::__cukiln, islessgreater)
__CUKILN_PROMOTED(::__cukiln, isunordered)
__CUKILN_FIRST_PROMOTED(frexp)
__CUKILN_FIRST_PROMOTED(ldexp)
__CUKILN_FIRST_PROMOTED(scalbln)
__CUKILN_FIRST_PROMOTED(scalbn)

// Declared only: device code has no long double, but Eigen names these.
template <class = void>
__device__ double fminl(double, double);
template <class = void>
__device__ double fmaxl(double, double);

namespace std {

using ::abs;
using ::acos;
using ::acosf;
using ::acosh;
using ::acoshf;
using ::asin;
using ::asinf;
using ::asinh;
using ::asinhf;
using ::atan;
using ::atan2;
using ::atan2f;
using ::atanf;
using ::atanh;
using ::atanhf;
using ::cbrt;
using ::cbrtf;
using ::ceil;
using ::ceilf;
using ::copysign;
using ::copysignf;
using ::cos;
using ::cosf;
using ::cosh;
using ::coshf;
using ::double_t;
using ::erf;
using ::erfc;
using ::erfcf;
using ::erff;
using ::exp;
using ::exp2;
using ::exp2f;
using ::expf;
using ::expm1;
using ::expm1f;
using ::fabs;
using ::fabsf;
using ::fdim;
using ::fdimf;
using ::float_t;
using ::floor;
using ::floorf;
using ::fma;
using ::fmaf;
using ::fmax;
using ::fmaxf;
using ::fmin;
using ::fminf;
using ::fmod;
using ::fmodf;
using ::fpclassify;
using ::frexp;
using ::frexpf;
using ::hypot;
using ::hypotf;
using ::ilogb;
using ::ilogbf;
using ::isfinite;
using ::isgreater;
using ::isgreaterequal;
using ::isinf;
using ::isless;
using ::islessequal;
using ::islessgreater;
using ::isnan;
using ::isnormal;
using ::isunordered;
using ::ldexp;
using ::ldexpf;
using ::lgamma;
using ::lgammaf;
using ::llrint;
using ::llrintf;
using ::llround;
using ::llroundf;
using ::log;
using ::log10;
using ::log10f;
using ::log1p;
using ::log1pf;
using ::log2;
using ::log2f;
using ::logb;
using ::logbf;
using ::logf;
using ::lrint;
using ::lrintf;
using ::lround;
using ::lroundf;
using ::modf;
using ::modff;
using ::nan;
using ::nanf;
using ::nearbyint;
using ::nearbyintf;
using ::nextafter;
using ::nextafterf;
using ::powf;
using ::remainder;
using ::remainderf;
using ::remquo;
using ::remquof;
using ::rint;
using ::rintf;
using ::round;
using ::roundf;
using ::scalbln;
using ::scalblnf;
using ::scalbn;
using ::scalbnf;
using ::signbit;
using ::sin;
using ::sinf;
using ::sinh;
using ::sinhf;
using ::sqrt;
using ::sqrtf;
using ::tan;
using ::tanf;
using ::tanh;
using ::tanhf;
using ::tgamma;
using ::tgammaf;
using ::trunc;
using ::truncf;

// Not NVRTC's, whose pow(float, int) gives a float.
template <class _A, class _B, class _R = ::__cukiln::__promote<_A, _B>>
__device__ _R pow(_A __x, _B __y) {
  return ::pow(static_cast<_R>(__x), static_cast<_R>(__y));
}

template <class _A, class _B, class _C, class _R = ::__cukiln::__promote<_A, _B, _C>>
__device__ _R hypot(_A __x, _B __y, _C __z) {
  return sizeof(_R) == sizeof(float) ? _R(::norm3df(__x, __y, __z)) : _R(::norm3d(__x, __y, __z));
}

#if __cplusplus >= 202002L
// Exact at both ends, and monotonic.
template <class... _A, class _R = ::__cukiln::__promote<_A...>>
  requires(sizeof...(_A) == 3)
__device__ constexpr _R lerp(_A... __arguments) {
  const _R __all[] = {static_cast<_R>(__arguments)...};
  const _R __a = __all[0], __b = __all[1], __t = __all[2];
  if ((__a <= 0 && __b >= 0) || (__a >= 0 && __b <= 0)) return __t * __b + (1 - __t) * __a;
  if (__t == 1) return __b;
  const _R __x = __a + __t * (__b - __a);
  return ((__t > 1) == (__b > __a)) == (__b < __x) ? __x : __b;
}
#endif

}  // namespace std

#undef __CUKILN_PROMOTED
#undef __CUKILN_FIRST_PROMOTED
