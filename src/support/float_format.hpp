// Binary floating-point formats from 4 to 64 bits, and the rounding routine that they all share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace cukiln {

enum class Rounding : std::uint8_t { nearest_even, nearest_away, zero, down, up };

/// How to encode a value beyond the largest finite one.
enum class Overflow : std::uint8_t { as_rounded, saturate };

struct Format {
  std::uint8_t exponent_bits = 0;
  std::uint8_t fraction_bits = 0;
  bool has_infinity = true;
  bool has_nan = true;

  constexpr unsigned bits() const { return 1U + exponent_bits + fraction_bits; }
  constexpr std::uint64_t sign() const { return std::uint64_t{1} << (bits() - 1); }
  constexpr std::uint64_t smallest_normal() const { return std::uint64_t{1} << fraction_bits; }
  /// The canonical NaN that GPU arithmetic produces.
  constexpr std::uint64_t nan() const { return sign() - 1; }
  constexpr std::uint64_t infinity() const { return sign() - smallest_normal(); }
  constexpr std::uint64_t largest() const { return (has_infinity ? infinity() : nan()) - has_nan; }
  constexpr int min_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  /// A subnormal number becomes the zero of its sign.
  constexpr std::uint64_t flushed(std::uint64_t encoding) const {
    return (encoding & nan()) < smallest_normal() ? encoding & sign() : encoding;
  }

  /// Bits above the format's own are ignored.
  double decode(std::uint64_t encoding) const;
  /// Encodes a float or double at least as wide as this format. Branch-free, so that loops over it
  /// vectorize.
  template <class Float>
  [[gnu::always_inline]] constexpr auto encode(Float value,
                                               Rounding rounding = Rounding::nearest_even,
                                               Overflow overflow = Overflow::as_rounded) const {
    using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
    constexpr Format source = sizeof(Float) == 4 ? Format{8, 23} : Format{11, 52};
    const Bits magnitude = std::bit_cast<Bits>(value) & Bits(source.nan());
    const bool is_negative = std::bit_cast<Bits>(value) != magnitude;
    const int binade = std::max(static_cast<int>(magnitude >> source.fraction_bits) - 1, 0);
    const Bits finite =
        round<Bits>(is_negative, magnitude - Bits(binade) * Bits(source.smallest_normal()),
                    source.fraction_bits, source.min_exponent() + binade, rounding, overflow);
    const Bits infinite = Bits(largest()) + (overflow == Overflow::as_rounded);
    const Bits number = (magnitude == Bits(source.infinity()) ? infinite : finite) |
                        Bits(is_negative) * Bits(sign());
    return magnitude > Bits(source.infinity()) ? Bits(nan()) : number;
  }
  std::uint64_t encode_integer(bool is_negative, std::uint64_t magnitude, Rounding rounding) const;

  bool operator==(const Format&) const = default;

 private:
  /// The magnitude nearest `significand` × 2^(`exponent` − `point`). The significand's highest bit
  /// is at `point`, unless the number is subnormal here.
  template <class Bits>
  [[gnu::always_inline]] constexpr Bits round(bool is_negative, Bits significand, int point,
                                              int exponent, Rounding rounding,
                                              Overflow overflow) const {
    const int binade = std::max(exponent - min_exponent(), 0);
    const int shift =
        std::min(point - fraction_bits + min_exponent() + binade - exponent, point + 2);
    const Bits lost = (Bits{1} << shift) - 1;
    const bool is_outward = rounding == (is_negative ? Rounding::down : Rounding::up);
    const Bits tie = rounding == Rounding::nearest_even ? significand >> shift & 1 : 1;
    const bool is_nearest = rounding <= Rounding::nearest_away;
    const Bits increment = is_nearest ? (lost + tie) / 2 : is_outward ? lost : 0;
    // The hidden bit, and any carry out of the fraction, add themselves to the exponent.
    const Bits rounded = (Bits(binade) << fraction_bits) + ((significand + increment) >> shift);
    const bool may_be_infinite = (is_nearest || is_outward) && overflow == Overflow::as_rounded;
    return std::min<Bits>(rounded, Bits(largest()) + may_be_infinite);
  }
};

inline constexpr Format f64_format{11, 52};
inline constexpr Format f32_format{8, 23};
inline constexpr Format tf32_format{8, 10};
inline constexpr Format bf16_format{8, 7};
inline constexpr Format f16_format{5, 10};
inline constexpr Format e5m2_format{5, 2};
inline constexpr Format e4m3_format{4, 3, false};
inline constexpr Format e2m1_format{2, 1, false, false};

}  // namespace cukiln
