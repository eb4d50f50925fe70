// The one list of scalar types, shared by PTX, traces and the CPU device.
#pragma once

#include <cukiln/type.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace cukiln::detail {

// X(PTX's name, kind, bits of a whole value, values packed in it). Only a trace has `pointer`.
// clang-format off
#define CUKILN_SCALAR_TYPES(X) \
  X(pred, boolean, 1, 1) X(b1, integer, 1, 1) X(b8, integer, 8, 1) X(b16, integer, 16, 1) \
  X(b32, integer, 32, 1) X(b64, integer, 64, 1) X(b128, integer, 128, 1) \
  X(u2, unsigned_integer, 2, 1) X(u4, unsigned_integer, 4, 1) X(u8, unsigned_integer, 8, 1) \
  X(u16, unsigned_integer, 16, 1) X(u32, unsigned_integer, 32, 1) X(u64, unsigned_integer, 64, 1) \
  X(u16x2, unsigned_integer, 32, 2) X(s2, signed_integer, 2, 1) X(s4, signed_integer, 4, 1) \
  X(s8, signed_integer, 8, 1) X(s16, signed_integer, 16, 1) X(s32, signed_integer, 32, 1) \
  X(s64, signed_integer, 64, 1) X(s16x2, signed_integer, 32, 2) X(f16, floating, 16, 1) \
  X(f16x2, floating, 32, 2) X(bf16, bfloat16, 16, 1) X(bf16x2, bfloat16, 32, 2) \
  X(tf32, floating, 32, 1) X(f32, floating, 32, 1) X(f64, floating, 64, 1) \
  X(e4m3, float8_e4m3, 8, 1) X(e4m3x2, float8_e4m3, 16, 2) X(e5m2, float8_e5m2, 8, 1) \
  X(e5m2x2, float8_e5m2, 16, 2) X(texref, record, 64, 1) X(samplerref, record, 64, 1) \
  X(surfref, record, 64, 1) X(pointer, pointer, 64, 1)

#define CUKILN_ENUMERATOR(name, ...) name,
enum class ScalarType : std::uint8_t { none, CUKILN_SCALAR_TYPES(CUKILN_ENUMERATOR) };
#undef CUKILN_ENUMERATOR

struct ScalarTraits {
  std::string_view name;
  TypeKind kind = TypeKind::unknown;
  unsigned bits = 0;
  unsigned packed = 0;
};

#define CUKILN_TRAITS(name, kind, bits, packed) ScalarTraits{#name, TypeKind::kind, bits, packed},
inline constexpr std::array scalar_traits{ScalarTraits{}, CUKILN_SCALAR_TYPES(CUKILN_TRAITS)};
#undef CUKILN_TRAITS
#undef CUKILN_SCALAR_TYPES
// clang-format on

constexpr const ScalarTraits& traits(ScalarType type) {
  return scalar_traits[static_cast<unsigned>(type)];
}
/// The spelling without its dot.
constexpr std::string_view name(ScalarType type) { return traits(type).name; }
constexpr TypeKind kind(ScalarType type) { return traits(type).kind; }
constexpr unsigned bit_size(ScalarType type) { return traits(type).bits; }
constexpr std::size_t byte_size(ScalarType type) { return (bit_size(type) + 7) / 8; }
constexpr bool is_float(ScalarType type) { return is_floating(kind(type)); }
constexpr bool is_signed(ScalarType type) { return kind(type) == TypeKind::signed_integer; }
constexpr bool is_integer(ScalarType type) {
  return is_signed(type) || kind(type) == TypeKind::unsigned_integer;
}
/// `b32` and its like, which hold any value of their size.
constexpr bool is_untyped(ScalarType type) { return kind(type) == TypeKind::integer; }
/// `texref` and its like.
constexpr bool is_opaque(ScalarType type) { return kind(type) == TypeKind::record; }

}  // namespace cukiln::detail
