// Numbers whose Type is known only at run time. A long double holds each of them exactly.
#pragma once

#include <cukiln/type.hpp>

#include <optional>

namespace cukiln::detail {

/// Whether the functions here take it.
bool is_number(const Type& type);
long double read_number(const Type& type, const void* data);
/// Nothing unless `value` is whole and in range. `TypeKind::integer` has the range of either sign.
std::optional<std::uint64_t> integer_bits(long double value, const Type& type);
/// Rounds to nearest.
std::uint64_t float_bits(double value, const Type& type);

}  // namespace cukiln::detail
