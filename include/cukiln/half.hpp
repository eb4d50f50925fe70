#pragma once

#include <cukiln/type_kind.hpp>

#include <cstdint>

namespace cukiln {

/// What templates need from the library. Not for users: it may change in any release.
namespace detail {
/// For floating-point kinds of up to 16 bits. The 8-bit and 4-bit kinds saturate.
std::uint16_t encode_float(double value, TypeKind kind);
float decode_float(std::uint16_t bits, TypeKind kind);
}  // namespace detail

/// IEEE binary16, laid out as CUDA's `__half`. It converts to float for arithmetic on the host.
struct Half {
  std::uint16_t bits = 0;  ///< The encoding.

  Half() = default;
  /// Rounds to nearest, ties to even.
  explicit Half(double value) : bits(detail::encode_float(value, TypeKind::floating)) {}
  /// Exact.
  operator float() const { return detail::decode_float(bits, TypeKind::floating); }
};

/// bfloat16, laid out as CUDA's `__nv_bfloat16`. It converts to float for arithmetic on the host.
struct BFloat16 {
  std::uint16_t bits = 0;  ///< The encoding.

  BFloat16() = default;
  /// Rounds to nearest, ties to even.
  explicit BFloat16(double value) : bits(detail::encode_float(value, TypeKind::bfloat16)) {}
  /// Exact.
  operator float() const { return detail::decode_float(bits, TypeKind::bfloat16); }
};

}  // namespace cukiln
