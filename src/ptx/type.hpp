#pragma once

#include <cukiln/detail/scalar_type.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cukiln::ptx {

/// The type of a variable, a register or an instruction's operands.
using Type = detail::ScalarType;
using detail::bit_size, detail::byte_size, detail::is_float, detail::is_integer, detail::is_signed,
    detail::name, detail::scalar_traits, detail::traits;

/// The untyped type of the same size, such as `b32` for `f32`; else `type` itself.
constexpr Type bits_like(Type type) {
  for (const Type bits : {Type::b8, Type::b16, Type::b32, Type::b64}) {
    if (bit_size(bits) == bit_size(type)) return bits;
  }
  return type;
}

/// A state space. An instruction that names none uses generic addresses.
enum class Space : std::uint8_t { generic, reg, constant, global, local, param, shared, tex };

/// The spelling without its dot: `const` for `Space::constant`.
std::string_view name(Space space);

std::optional<Type> find_type(std::string_view spelling);
std::optional<Space> find_space(std::string_view spelling);

}  // namespace cukiln::ptx
