#pragma once

#include <cukiln/lambda/instruction.hpp>

#include <cmath>

#include "trace/maths/functions.hpp"

namespace cukiln::trace::maths {

template <class T>
Value<T> Functions<T>::round(In x) {
  Real sum;  // Round toward zero: rounding to nearest would take the float below 0.5 to 1.
  instruction(sizeof(T) == 4 ? "add.rz.f32" : "add.rz.f64", sum, x, copysign(half, x));
  return trunc(sum);
}

template <class T>
Value<T> Functions<T>::cbrt(In x) {
  constexpr T third = one / 3;
  const Real size = abs(x), guess = exp(log(size) * third);
  const Real root = fma(size / (guess * guess) - guess, third, guess);
  return select(size > 0 && size < infinity, copysign(root, x), x);
}

template <class T>
Value<T> Functions<T>::hypot(In x, In y) {
  const T far = std::ldexp(one, bias / 3), farther = std::ldexp(one, 3 * bias / 4);
  const Real larger = max(abs(x), abs(y));
  const Real scale =
      select(larger > far, 1 / farther, select(larger < 1 / far, farther, constant(one)));
  const Real a = x * scale, b = y * scale;
  return select(larger == infinity, larger, sqrt(fma(a, a, b * b)) / scale);
}

template <class T>
Value<T> Functions<T>::fmod(In x, In y) {
  const Real divisor = abs(y);
  Real rest = abs(x);
  CK_IF (rest < infinity && divisor > 0) {
    // Long division, in which every step is exact.
    Real multiple = divisor;
    CK_WHILE (multiple + multiple <= rest) multiple += multiple;
    CK_WHILE (rest >= divisor) {
      rest = select(rest >= multiple, rest - multiple, rest);
      multiple *= half;
    }
  } CK_ELSE {
    rest = Limits::quiet_NaN();
  }
  return copysign(rest, x);
}

}  // namespace cukiln::trace::maths
