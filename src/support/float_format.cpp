#include "support/float_format.hpp"

#include <cukiln/type.hpp>

#include <limits>

namespace cukiln {
namespace {

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

Format format_of(TypeKind kind) {
  switch (kind) {
    case TypeKind::bfloat16: return bf16_format;
    case TypeKind::float8_e4m3: return e4m3_format;
    case TypeKind::float8_e5m2: return e5m2_format;
    case TypeKind::float4_e2m1: return e2m1_format;
    default: return f16_format;
  }
}

}  // namespace

double Format::decode(std::uint64_t encoding) const {
  if (*this == f64_format) return std::bit_cast<double>(encoding);
  const std::uint64_t magnitude = encoding & nan();
  const double direction = (encoding & sign()) != 0 ? -1 : 1;
  if (magnitude > largest()) {
    if (!has_infinity || magnitude != infinity()) return std::numeric_limits<double>::quiet_NaN();
    return direction * std::numeric_limits<double>::infinity();
  }
  const int steps = std::max(static_cast<int>(magnitude >> fraction_bits) - 1, 0);
  const auto significand = static_cast<std::int64_t>(magnitude - steps * smallest_normal());
  return direction * static_cast<double>(significand) *
         power_of_two(min_exponent() + steps - fraction_bits);
}

std::uint64_t Format::encode_integer(bool is_negative, std::uint64_t magnitude,
                                     Rounding rounding) const {
  if (magnitude == 0) return 0;
  // Shifts right to leave headroom for rounding; the bits shifted out become a sticky bit.
  const int zeros = std::countl_zero(magnitude);
  const std::uint64_t top = magnitude << zeros, significand = top >> 3 | (top % 8 != 0);
  return is_negative * sign() |
         round(is_negative, significand, 60, 63 - zeros, rounding, Overflow::as_rounded);
}

std::uint16_t detail::encode_float(double value, TypeKind kind) {
  return format_of(kind).encode(value, Rounding::nearest_even,
                                is_narrow(kind) ? Overflow::saturate : Overflow::as_rounded);
}

float detail::decode_float(std::uint16_t bits, TypeKind kind) {
  return static_cast<float>(format_of(kind).decode(bits));
}

}  // namespace cukiln
