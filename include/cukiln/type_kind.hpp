#pragma once

#include <cstdint>

namespace cukiln {

/// What sort of value a type holds.
enum class TypeKind : std::uint8_t {
  unknown,  ///< `void`, or a type that a binary does not reveal. It matches every kind.
  boolean,
  integer,  ///< Of either sign: `char`, or an integer in PTX.
  signed_integer,
  unsigned_integer,
  floating,
  bfloat16,
  pointer,
  record,  ///< A struct, class, union or array.
  float8_e4m3,
  float8_e5m2,
  // These lie two to a byte, so a Type of them has an even number of components.
  float4_e2m1,
  signed_4bit,
  unsigned_4bit,
};

}  // namespace cukiln
