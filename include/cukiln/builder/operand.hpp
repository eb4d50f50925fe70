#pragma once

#include <cukiln/detail/access.hpp>
#include <cukiln/detail/site.hpp>

#include <concepts>
#include <cstdint>
#include <string_view>

namespace cukiln {

namespace detail {

/// The state of a builder operand: an IR operand, and the function or module that owns it.
struct OperandState {
  std::uint64_t form = 0;  ///< Its kind, brackets, sign and selector.
  std::uint32_t index = 0;
  std::uint32_t owner = 0;  ///< The serial number of a function or a module; 0 for neither.
  std::int64_t value = 0;
};

}  // namespace detail

/// Writes PTX from C++, instruction by instruction.
namespace builder {

/// The types that registers and variables are declared with. Others, such as `.bf16` and `.tf32`,
/// live in a bit type of their size.
enum class Scalar : std::uint8_t {
  // clang-format off
  pred, b8, b16, b32, b64, b128, u8, u16, u32, u64, s8, s16, s32, s64, f16, f16x2, f32, f64
  // clang-format on
};
using enum Scalar;

/// Anything that an instruction takes. A number converts to one.
class Operand {
 public:
  /// The sink, `_`.
  Operand() = default;
  /// An integer literal.
  template <std::integral Integer>
  Operand(Integer value) : Operand(integer(static_cast<std::int64_t>(value))) {}
  /// A floating-point literal, bit for bit.
  Operand(float value);
  /// A floating-point literal, rounded if the instruction takes `.f32`.
  Operand(double value);

  /// `!p`, of a predicate.
  Operand operator!() const { return negated(); }
  /// `-a`, as `vmad` takes it.
  Operand operator-() const { return negated(); }

 private:
  friend struct detail::Access;
  explicit Operand(const detail::OperandState& state) : state_(state) {}
  static Operand integer(std::int64_t value);
  Operand negated() const;

  detail::OperandState state_;
};

/// A register whose type is known at compile time.
template <Scalar Type>
class Register : public Operand {
 private:
  friend class Function;
  explicit Register(const Operand& untyped) : Operand(untyped) {}
};

/// A place to branch to.
class Label : public Operand {
 private:
  friend class Function;
  explicit Label(const Operand& untyped) : Operand(untyped) {}
};

/// `[base+offset]`, where `base` is a register, a variable or a parameter.
Operand address(const Operand& base, std::int64_t offset = 0);

/// A special register: `special("%tid.x")`.
Operand special(std::string_view name, detail::Site site = detail::Site::here());

/// Bytes or halves of a register, for a video instruction: `part(a, "b0")`, `part(a, "h10")`.
Operand part(const Operand& whole, std::string_view selector,
             detail::Site site = detail::Site::here());

}  // namespace builder
}  // namespace cukiln
