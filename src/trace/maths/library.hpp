#pragma once

// The maths library, written as traced code.

#include <span>

#include "trace/tape.hpp"

namespace cukiln::trace::maths {

/// Traces one of the library's functions, whose arguments have this type.
Id trace_function(Operation function, ScalarType type, std::span<const Id> arguments);

/// The quotient or the remainder by a divisor that is not 0, 1 or -1.
Id divide_by_constant(Operation operation, ScalarType type, Id dividend, std::int64_t divisor);

/// The 64-bit quotient or remainder of two ints, by a 32-bit division.
Id divide_narrow(Operation operation, Id dividend, Id divisor);

/// Rounds once, using no sm_90 instruction; from float, no sm_80 instruction either.
Id round_to_bfloat16(ScalarType type, Id value);

}  // namespace cukiln::trace::maths
