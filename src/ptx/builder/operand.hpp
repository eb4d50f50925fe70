#pragma once

// Conversions between the builder's public operands and the IR's operands.

#include <cukiln/builder/operand.hpp>

#include <bit>
#include <cstddef>
#include <string_view>

#include "ptx/instruction.hpp"

namespace cukiln::ptx {

using detail::Site;

/// Throws BuildError as `file:line: message`.
[[noreturn]] void fail_at(Site site, std::string_view message);

/// The builder's API names only the types that a register can be declared with.
inline constexpr std::array builder_types = [] {
  using enum Type;
  return std::array{pred, b8, b16, b32, b64, b128, u8,    u16, u32,
                    u64,  s8, s16, s32, s64, f16,  f16x2, f32, f64};
}();
Type ir_type(builder::Scalar type);
builder::Scalar builder_type(Type type);

// Both types share a layout, with the owner in the IR's padding, so they convert word by word.
static_assert(offsetof(Operand, selector) == 4 && offsetof(Operand, index) == 8 &&
              offsetof(Operand, value) == 16 && std::endian::native == std::endian::little);

inline Operand ir_operand(const builder::Operand& operand) {
  return std::bit_cast<Operand>(detail::Access::state(operand));
}

inline std::uint32_t owner_of(const builder::Operand& operand) {
  return detail::Access::state(operand).owner;
}

inline builder::Operand public_operand(const Operand& operand, std::uint32_t owner = 0) {
  const std::uint64_t form = static_cast<std::uint64_t>(operand.kind) |
                             std::uint64_t{operand.is_address} << 8 |
                             std::uint64_t{operand.is_negated} << 16 |
                             std::uint64_t{std::bit_cast<std::uint32_t>(operand.selector)} << 32;
  return detail::Access::make<builder::Operand>(
      detail::OperandState{form, operand.index, owner, operand.value});
}

/// A number that no other module or function of this process has.
std::uint32_t new_owner();

}  // namespace cukiln::ptx
