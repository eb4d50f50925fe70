// Elements of 8 and 4 bits. They convert on the host; a traced lambda sees their `bits`.
#pragma once

#include <cukiln/half.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>

namespace cukiln {

/// fp8 up to ±448, with NaN but no infinity, laid out as CUDA's `__nv_fp8_e4m3`.
struct Float8E4M3 {
  std::uint8_t bits = 0;  ///< The encoding.

  Float8E4M3() = default;
  /// Rounds to nearest, ties to even. Beyond the largest finite value, it gives that value.
  explicit Float8E4M3(double value)
      : bits(static_cast<std::uint8_t>(detail::encode_float(value, TypeKind::float8_e4m3))) {}
  /// Exact.
  operator float() const { return detail::decode_float(bits, TypeKind::float8_e4m3); }
};

/// fp8 up to ±57,344, laid out as CUDA's `__nv_fp8_e5m2`.
struct Float8E5M2 {
  std::uint8_t bits = 0;  ///< The encoding.

  Float8E5M2() = default;
  /// Rounds to nearest, ties to even. Beyond the largest finite value, it gives that value.
  explicit Float8E5M2(double value)
      : bits(static_cast<std::uint8_t>(detail::encode_float(value, TypeKind::float8_e5m2))) {}
  /// Exact.
  operator float() const { return detail::decode_float(bits, TypeKind::float8_e5m2); }
};

/// Two fp4 numbers up to ±6, laid out as CUDA's `__nv_fp4x2_e2m1`.
struct Float4E2M1x2 {
  std::uint8_t bits = 0;  ///< The first is in the low four.

  Float4E2M1x2() = default;
  /// Rounds to nearest, ties to even, and saturates. NaN becomes 6.
  Float4E2M1x2(double first, double second)
      : bits(static_cast<std::uint8_t>(detail::encode_float(first, TypeKind::float4_e2m1) |
                                       detail::encode_float(second, TypeKind::float4_e2m1) << 4)) {}
  /// The first for 0, else the second.
  float operator[](int index) const {
    return detail::decode_float(index == 0 ? bits & 15 : bits >> 4, TypeKind::float4_e2m1);
  }
};

/// Two integers from −8 to 7, as PTX packs `.s4`.
struct Int4x2 {
  std::uint8_t bits = 0;  ///< The first is in the low four.

  Int4x2() = default;
  /// Saturates. It takes only integers, so that floats are rounded on purpose.
  Int4x2(std::integral auto first, std::integral auto second)
      : bits(static_cast<std::uint8_t>((std::clamp<long long>(first, -8, 7) & 15) |
                                       (std::clamp<long long>(second, -8, 7) & 15) << 4)) {}
  /// The first for 0, else the second.
  int operator[](int index) const { return ((index == 0 ? bits & 15 : bits >> 4) ^ 8) - 8; }
  bool operator==(const Int4x2&) const = default;  ///< Compares both.
};

/// Two integers from 0 to 15, as PTX packs `.u4`.
struct UInt4x2 {
  std::uint8_t bits = 0;  ///< The first is in the low four.

  UInt4x2() = default;
  /// Saturates. It takes only integers, so that floats are rounded on purpose.
  UInt4x2(std::integral auto first, std::integral auto second)
      : bits(static_cast<std::uint8_t>(std::clamp<long long>(first, 0, 15) |
                                       std::clamp<long long>(second, 0, 15) << 4)) {}
  /// The first for 0, else the second.
  int operator[](int index) const { return index == 0 ? bits & 15 : bits >> 4; }
  bool operator==(const UInt4x2&) const = default;  ///< Compares both.
};

}  // namespace cukiln
