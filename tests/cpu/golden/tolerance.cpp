// Where the PTX ISA lets devices differ, and where a GPU's results contradict it.

#include <cmath>
#include <numbers>

#include "cpu/golden/instruction_trial.hpp"

namespace cukiln::golden {
namespace {

using ptx::Modifier;
using ptx::Opcode;

double magnitude(const Trial& trial, std::size_t operand, std::size_t row) {
  const Column& column = *trial.operands.at(operand);
  return std::abs(Format::of(column.layout.type).value(column[row]));
}

/// The ISA bounds the distance from the exact result. One more ulp allows for the rounding of a
/// device that comes as near as it can.
Tolerance approximation(const ptx::Instruction& instruction) {
  const Type type = Layout::of(instruction.types[0]).type;
  const int digits = Format::of(type).fraction_bits + 1;
  const auto relative = [&](double power) { return std::ceil(std::exp2(digits + power)) + 1; };
  switch (instruction.opcode) {
    case Opcode::div: return {.ulps = 2 + 1};
    case Opcode::rcp:
    case Opcode::rsqrt:
      // With .ftz, an f64 result has only its upper 32 bits.
      if (type == Type::f64 && instruction.has(Modifier::ftz)) return {.ulps = relative(-19)};
      return {.ulps =
                  type == Type::f64 || instruction.opcode == Opcode::rcp ? 1 + 1 : relative(-22.9)};
    case Opcode::sqrt: return {.ulps = relative(-23)};
    case Opcode::lg2: return {.ulps = relative(-22), .absolute = std::exp2(-22)};
    case Opcode::ex2:
      return {.ulps = type == Type::f32 ? 2 + 1 : relative(type == Type::f16 ? -9.9 : -7)};
    case Opcode::tanh:
      if (type == Type::f32) return {.ulps = relative(-11)};
      return {.ulps = 1, .absolute = std::exp2(type == Type::f16 ? -10.987 : -8)};
    default:
      return {.absolute = std::exp2(-20.5) + std::exp2(-24),
              .is_open = [](const Trial& trial, std::size_t row) {
                const double angle = magnitude(trial, 0, row);
                return angle > 2 * std::numbers::pi && std::isfinite(angle);
              }};
  }
}

/// How many of a row's operands, from `first` to before `last`, pass `test`.
template <class Test>
int count_operands(const Trial& trial, std::size_t row, std::size_t first, std::size_t last,
                   Test test) {
  int count = 0;
  for (std::size_t i = first; i < std::min(last, trial.operands.size()); ++i) {
    count += test((*trial.operands[i])[row]) ? 1 : 0;
  }
  return count;
}

/// For rows in which an operand from `first` to before `last` is above `highest`.
Tolerance open_above(std::uint64_t highest, std::size_t first, std::size_t last) {
  return {.is_open = [=](const Trial& trial, std::size_t row) {
    return count_operands(trial, row, first, last, [=](auto bits) { return bits > highest; }) > 0;
  }};
}

/// Either payload may come out, as the assembler is free to swap the operands.
Tolerance open_with_two_nans(std::size_t sources) {
  return {.is_open = [=](const Trial& trial, std::size_t row) {
    const auto is_nan = [](auto bits) { return Format::of(Type::f64).is_nan(bits); };
    return count_operands(trial, row, 0, sources, is_nan) > 1;
  }};
}

bool is_scalar_video(Opcode opcode) { return opcode >= Opcode::vadd && opcode <= Opcode::vset; }

}  // namespace

bool is_assembled_wrongly(const ptx::Instruction& instruction, const std::string& statement) {
  const Opcode opcode = instruction.opcode;
  // The last step of their expansions ignores the guard.
  if (opcode == Opcode::set || opcode == Opcode::testp) return statement.starts_with('@');
  // ptxas takes these, though the ISA has only `.rn`.
  if (opcode == Opcode::fma && Layout::of(instruction.types[0]).type == Type::bf16) {
    return !instruction.has(Modifier::rn);
  }
  if (!is_scalar_video(opcode)) return false;
  // A merge does not shift a value to the upper half, nor saturate it at the part's limits.
  const std::string_view head = std::string_view(statement).substr(0, statement.find(','));
  const bool merges = head.substr(head.rfind(' ')).find('.') != std::string_view::npos;
  return head.ends_with(".h1") || (merges && instruction.has(Modifier::sat));
}

Tolerance tolerance_of(const ptx::Instruction& instruction, Manner manner) {
  if (instruction.has(Modifier::approx) || instruction.has(Modifier::full)) {
    return approximation(instruction);
  }
  if (manner == Manner::rounded) {
    // The order and the rounding of the sums are open, except for f64.
    if (instruction.types[0] == Type::f64) return {};
    return {.absolute = std::exp2(instruction.types[0] == Type::f16 ? -7 : -18)};
  }
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const Type type = instruction.types[0];
  const std::size_t literals = manner == Manner::literal ? 1 : 0;
  if (is_scalar_video(opcode)) {
    // Recent GPUs emulate these in 32 bits, and so lose the carries that the ISA keeps.
    const bool needs_carry = instruction.which({Modifier::sat, Modifier::min, Modifier::max,
                                                Modifier::shr7, Modifier::shr15}) != Modifier::none;
    if (!needs_carry || opcode == vset) return {};
    return open_above(opcode == vshl ? 24 : 127, 0, 3 - literals);
  }
  switch (opcode) {
    case abs:
    case neg: return {.any_nan = true};
    case atom:
    case red: return {.any_nan = type == Type::f64};
    case bfe: return bit_size(type) == 64 ? open_above(255, 1, 3 - literals) : Tolerance{};
    case bfi: return bit_size(type) == 64 ? open_above(255, 2, 4 - literals) : Tolerance{};
    case fns:
      // The offset's magnitude must be a number.
      return {.is_open = [=](const Trial& trial, std::size_t row) {
        return count_operands(trial, row, 2, 3, [](auto bits) { return bits == 1U << 31; }) > 0;
      }};
    case add:
    case sub:
    case mul:
    case min:
    case max:
    case mad:
    case fma:
      if (type != Type::f64) return {};
      return literals > 0 ? Tolerance{.any_nan = true}
                          : open_with_two_nans(opcode == mad || opcode == fma ? 3 : 2);
    default: return {};
  }
}

}  // namespace cukiln::golden
