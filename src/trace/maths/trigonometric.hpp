#pragma once

#include <array>

#include "trace/maths/functions.hpp"
#include "trace/recorder.hpp"

namespace cukiln::trace::maths {

/// The bits of 2/π, after 64 zeros.
inline constexpr std::array<std::uint64_t, 21> two_over_pi{
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041,
    0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E,
    0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B,
    0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
    0xF0CFBC209AF4361D};

/// `rest + quarters * π/2`, with `rest` within π/4.
template <class T>
struct Angle {
  Value<T> rest;
  Value<int> quarters;
};

/// Payne-Hanek reduction: only 192 bits of 2/π affect a finite number's quadrant and remainder.
inline Angle<double> reduce_large(const Value<double>& size) {
  using Word = Value<std::uint64_t>;
  using F = Functions<double>;
  Recorder& recorder = Recorder::current();
  const Pointer<const std::uint64_t> table(recorder.id(recorder.add_with_text(
      {.op = Op::data, .type = ScalarType::pointer},
      {{reinterpret_cast<const char*>(two_over_pi.data()), sizeof two_over_pi}})));

  constexpr std::uint64_t leading_one = std::uint64_t{1} << F::fraction_bits;
  const Word bits = bit_cast<std::uint64_t>(size),
             mantissa = (bits & (leading_one - 1)) | leading_one;
  const Value<int> first_bit =
      cast<int>(bits >> F::fraction_bits) - (F::bias + F::fraction_bits - 62);
  const Value<int> word = first_bit >> 6, shift = first_bit & 63;
  const auto window = [&](int k) {
    return table[word + k] << shift | table[word + k + 1] >> 1 >> (63 - shift);
  };
  const Word second = window(1), carried = multiply_high(mantissa, window(2));
  const Word low = mantissa * second + carried;
  const Word high = mantissa * window(0) + multiply_high(mantissa, second) + (low < carried);

  // In units of 2^-64 of a quarter turn.
  const Value<std::int64_t> fraction = high << 2 | low >> 62;
  const Value<double> coarse = fraction;
  const Value<double> fine =
      fma(cast<double>(low << 2), 0x1p-64, fraction - cast<std::int64_t>(coarse));
  const Value<double> rest =
      fma(coarse, F::half_pi.high, fma(fine, F::half_pi.high, coarse * F::half_pi.low));
  return {rest * 0x1p-64, (high + (std::uint64_t{1} << 61)) >> 62};
}

/// Reduces `|x|`.
template <class T>
Angle<T> reduce(const Value<T>& x) {
  using F = Functions<T>;
  constexpr T third_part = sizeof(T) == 4 ? -0x1.ee59dap-50 : -0x1.f1976b7ed8fbcp-110;
  constexpr T large = sizeof(T) == 4 ? 0x1p16 : 0x1p30;
  const Value<T> size = abs(x), turns = rint(size * (2 * std::numbers::inv_pi_v<T>));
  Angle<T> angle{size, turns};
  for (const T part : {F::half_pi.high, F::half_pi.low, third_part}) {
    angle.rest = fma(turns, -part, angle.rest);
  }
  CK_IF (size > large && size < F::infinity) {
    const Angle<double> exact = reduce_large(size);
    angle = {exact.rest, exact.quarters};
  }
  return angle;
}

template <class T>
Value<T> small_sine(const Value<T>& x) {
  using F = Functions<T>;
  const auto coefficient = [](int k) { return -F::alternating(k) * F::over_factorial(2 * k + 3); };
  return fma(x * (x * x), F::series(x * x, F::terms(4, 8), coefficient), x);
}

template <class T>
Value<T> small_cosine(const Value<T>& x) {
  using F = Functions<T>;
  const auto coefficient = [](int k) { return F::alternating(k) * F::over_factorial(2 * k); };
  return F::series(x * x, F::terms(6, 9), coefficient);
}

template <class T>
Value<T> Functions<T>::sin(In x, int quarters) {
  const Angle<T> angle = reduce(x);
  const Value<int> quadrant = angle.quarters + quarters;
  const Real size = select(quadrant & 1, small_cosine(angle.rest), small_sine(angle.rest));
  Value<bool> is_negated = quadrant & 2;
  if (quarters == 0) is_negated ^= has_sign(x);
  return select(is_negated, -size, size);
}

template <class T>
Value<T> Functions<T>::tan(In x) {
  const Angle<T> angle = reduce(x);
  const Real sine = small_sine(angle.rest), cosine = small_cosine(angle.rest);
  const Value<bool> is_odd = angle.quarters & 1;
  const Real ratio = select(is_odd, -cosine, sine) / select(is_odd, sine, cosine);
  return select(has_sign(x), -ratio, ratio);
}

template <class T>
Value<T> Functions<T>::atan2(In y, In x) {
  Real smaller = min(abs(x), abs(y)), larger = max(abs(x), abs(y));
  // Replace zeros and infinities by numbers with the same angle; scale so the sum cannot overflow.
  const Value<bool> is_limit = larger == 0 || larger == infinity;
  const Real scale = select(larger > Limits::max() / 2 && smaller > 1, half, constant(one));
  smaller = select(is_limit, smaller == infinity, smaller * scale);
  larger = select(is_limit, one, larger * scale);

  // The angle is `eighths` * π/4, plus or minus a remainder of at most π/8.
  const Value<bool> is_diagonal = smaller / (std::numbers::sqrt2_v<T> - 1) > larger;
  Real tangent = select(is_diagonal, smaller - larger, smaller) /
                 select(is_diagonal, smaller + larger, larger);
  Real eighths = is_diagonal;
  for (const auto& [is_mirrored, mirror] :
       {std::pair(abs(y) > abs(x), 2), std::pair(has_sign(x), 4)}) {
    eighths = select(is_mirrored, mirror - eighths, eighths);
    tangent = select(is_mirrored, -tangent, tangent);
  }
  const Real square = tangent * tangent;
  const Real tail =
      series(square, terms(8, 20), [](int k) { return -alternating(k) / (2 * k + 3); });
  const Real small = fma(tangent * square, tail, eighths * (half_pi.low / 2)) + tangent;
  return select(isnan(x) || isnan(y), x + y, copysign(fma(eighths, half_pi.high / 2, small), y));
}

}  // namespace cukiln::trace::maths
