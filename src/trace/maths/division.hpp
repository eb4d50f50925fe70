#pragma once

// Integer division without the hardware's long sequence, which ptxas uses even for a literal
// divisor.

#include <bit>
#include <utility>

#include "trace/maths/functions.hpp"

namespace cukiln::trace::maths {

/// Granlund and Montgomery's method: multiplies by the reciprocal. `divisor` is not 0, 1 or -1.
template <class T>
Value<T> quotient_by(const Value<T>& x, T divisor) {
  __extension__ using Double = unsigned __int128;
  using Unsigned = std::make_unsigned_t<T>;
  constexpr int bits = 8 * sizeof(T);
  const bool is_negative = std::cmp_less(divisor, 0);
  const Unsigned size = is_negative ? 0 - static_cast<Unsigned>(divisor) : divisor;
  const int shift = std::bit_width(size - 1);

  if constexpr (std::is_unsigned_v<T>) {
    if (std::has_single_bit(size)) return x >> shift;
    const auto reciprocal = static_cast<T>((((Double{1} << shift) - size) << bits) / size + 1);
    const Value<T> high = multiply_high(x, reciprocal);
    return (high + ((x - high) >> 1)) >> (shift - 1);
  } else {
    const Value<T> sign = x >> (bits - 1);
    const auto reciprocal = static_cast<T>((Double{1} << (bits + shift - 1)) / size + 1);
    const Value<T> quotient = std::has_single_bit(size)
                                  ? (x + (sign & static_cast<T>(size - 1))) >> shift
                                  : ((x + multiply_high(x, reciprocal)) >> (shift - 1)) - sign;
    return is_negative ? -quotient : quotient;
  }
}

template <class T>
Id divided_by(Id dividend, std::int64_t divisor, bool wants_remainder) {
  const Value<T> x(dividend);
  const auto by = static_cast<T>(divisor);
  if (!wants_remainder) return id_of(quotient_by(x, by));
  const bool is_mask =
      std::is_unsigned_v<T> && std::has_single_bit(static_cast<std::make_unsigned_t<T>>(by));
  return id_of(is_mask ? x & (by - 1) : x - quotient_by(x, by) * by);
}

}  // namespace cukiln::trace::maths
