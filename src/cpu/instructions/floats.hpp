#pragma once

// Half precision is computed in single precision, which is wide enough that double rounding is
// harmless. These functions convert elements to and from that working type.

#include "cpu/decode/decoder.hpp"

namespace cukiln::cpu {

/// The type that elements of `type` are computed in.
constexpr Type working_type(Type type) { return type == Type::f64 ? Type::f64 : Type::f32; }

/// One element of a value of `type`, in its working type, with subnormal numbers zeroed if `flush`.
Value unpack_float(Code& code, Value value, Type type, unsigned element, bool flush);

/// The inverse of `unpack_float` for one element, rounding to nearest.
Value pack_float(Code& code, Value value, Type type, bool flush);

/// Applies the instruction's `.sat` or `.relu` to a value in a working type.
Value limit_range(Decoder& decoder, Value value);

}  // namespace cukiln::cpu
