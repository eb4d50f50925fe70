#pragma once

#include <array>

#include "trace/maths/functions.hpp"

namespace cukiln::trace::maths {

/// `(1 + rest) * 2^exponent`.
template <class T>
struct Power {
  using F = Functions<T>;

  Value<T> rest;
  Value<int> exponent;

  /// Represents `e^reduced * 2^twos`, for `|reduced|` up to half of ln 2.
  Power(const Value<T>& reduced, const Value<int>& twos)
      : rest(
            fma(reduced * reduced,
                F::series(reduced, F::terms(6, 12), [](int k) { return F::over_factorial(k + 2); }),
                reduced)),
        exponent(twos) {}

  /// In two steps, since 2^exponent alone may be out of range.
  Value<T> value() const {
    const Value<T> first = F::power_of_two(exponent >> 1);
    return fma(rest, first, first) * F::power_of_two(exponent - (exponent >> 1));
  }
};

template <class T>
Power<T> power_of_e(const Value<T>& x, const Value<T>* low) {
  using F = Functions<T>;
  // Adding this leaves the nearest integer in the low bits.
  constexpr T shifter = T(3) * (std::int64_t{1} << (F::fraction_bits - 1));
  const Value<T> bounded = clamp(x, -F::exp_limit, F::exp_limit);
  const Value<T> shifted = fma(bounded, F::log2e.high, shifter), twos = shifted - shifter;
  Value<T> reduced = fma(twos, -F::ln2.low, fma(twos, -F::ln2.high, bounded));
  if (low != nullptr) reduced += *low;
  return {reduced, cast<std::int16_t>(bit_cast<typename F::Bits>(shifted))};
}

/// Chebyshev interpolants of `erfc(x) * exp(x^2)` in `(x - 2) / (x + 2)`, from 1 to 4 and to 6.
inline constexpr std::array erfc_float{
    0.25539567631050575,   -0.4271859897684867,  0.2416582015255602,    -0.07896830612793473,
    0.0037323717589395444, 0.006811140131085635, -0.0008379754387023134};
inline constexpr std::array erfc_double{
    0.2553956763105057,      -0.4271858474139585,    0.24165819424248763,
    -0.07897858101571269,    0.0037328924016564484,  0.006997461739200575,
    -0.0008471431229415333,  -0.0009819771114740715, 4.355265359817883e-05,
    0.00017436477257256738,  2.7560352756678313e-05, -2.7640727821912852e-05,
    -1.4166339069117108e-05, 1.859427387429402e-06,  4.146302183268488e-06,
    -2.22812957637235e-07};

template <class T>
Value<T> Functions<T>::exp(In x, const Real* low, int shift) {
  Power<T> power = power_of_e(x, low);
  power.exponent += shift;
  return select(isnan(x), x, power.value());
}

template <class T>
Value<T> Functions<T>::exp2(In x) {
  const Real bounded = clamp(x, -exp_limit * log2e.high, exp_limit * log2e.high);
  const Real twos = rint(bounded), rest = bounded - twos;
  return select(isnan(x), x, Power<T>(fma(rest, ln2.high, rest * ln2.low), twos).value());
}

template <class T>
Value<T> Functions<T>::expm1(In x) {
  constexpr T swamps_one = 40;
  const Power<T> power = power_of_e<T>(max(x, -swamps_one), nullptr);
  const Real scale = power_of_two(power.exponent);
  const Real result = select(x > swamps_one, power.value(), fma(scale, power.rest, scale - 1));
  return select(abs(x) > 0, result, x);
}

template <class T>
Value<T> Functions<T>::sinh(In x) {
  const Real square = x * x, halved = exp(abs(x), nullptr, -1);
  const Real tail = series(square, terms(4, 8), [](int k) { return over_factorial(2 * k + 3); });
  return copysign(select(square < 1, fma(x * square, tail, x), halved - T(0.25) / halved), x);
}

template <class T>
Value<T> Functions<T>::cosh(In x) {
  const Real halved = exp(abs(x), nullptr, -1);
  return halved + T(0.25) / halved;
}

template <class T>
Value<T> Functions<T>::tanh(In x) {
  if constexpr (sizeof(T) == 8) {
    const Real below_one = expm1(abs(x) * -2);
    return copysign(below_one / (below_one + 2), x);
  } else {
    // The same with no branch, since networks call it for each element. Adding `shift` rounds to a
    // whole number, which the low bits then hold with an exponent's bias.
    constexpr float shift = 0x1.8p23F + bias;
    const Real size = select(abs(x) > 10, 10.0F, abs(x));
    const Real shifted = fma(size, -2 * log2e.high, shift);
    const Real scale = bit_cast<float>(bit_cast<int>(shifted) << fraction_bits);
    const Real r = fma(shifted - shift, ln2.high / 2, size);
    // With b = r coth r - r, e^2r is (b + 2r) / b, so the result takes only one division.
    const Real b = fma(r, fma(r, fma(r * r, -0.02214F, 0.33333263F), -1.0F), one);
    const Real above = fma(fma(scale, -0.5F, 0.5F), b, r), below = fma(scale, b, above);
    // The divisor is from 1/2 to 2, where these steps round correctly from any device's estimate.
    Real inverse;
    instruction("rcp.approx.ftz.f32", inverse, below);
    inverse = fma(inverse, fma(-below, inverse, one), inverse);
    const Real quotient = above * inverse;
    return copysign(fma(fma(-below, quotient, above), inverse, quotient), x);
  }
}

template <class T>
Value<T> Functions<T>::erf(In x) {
  Real result;
  CK_IF (abs(x) >= 1) {
    const Real size = min(abs(x), terms(4, 6));
    const Real scaled =
        series((size - 2) / (size + 2), terms(erfc_float.size(), erfc_double.size()),
               [](int k) { return sizeof(T) == 4 ? erfc_float.at(k) : erfc_double.at(k); });
    result = copysign(fma(-scaled, exp(-size * size), one), x);
  } CK_ELSE {
    const auto coefficient = [](int k) {
      constexpr double first_less_one = 0.12837916709551257390;
      return k == 0
                 ? first_less_one
                 : 2 * std::numbers::inv_sqrtpi * alternating(k) * over_factorial(k) / (2 * k + 1);
    };
    result = fma(x, series(x * x, terms(11, 18), coefficient), x);
  }
  return result;
}

}  // namespace cukiln::trace::maths
