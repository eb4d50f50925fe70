#include "ptx/passes/evaluate.hpp"

namespace cukiln::ptx {
namespace {

using Bits = std::uint64_t;

bool is_whole_number(Type type) {
  return !is_float(type) && traits(type).packed == 1 && bit_size(type) <= 64;
}

bool is_less(Bits a, Bits b, Type type) {
  return is_signed(type) ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
}

std::optional<Bits> compare(Modifier comparison, Bits x, Bits y, Type type) {
  using enum Modifier;
  if (comparison == eq || comparison == ne) return (x == y) == (comparison == eq);
  if (comparison == lt || comparison == lo) return is_less(x, y, type);
  if (comparison == gt || comparison == hi) return is_less(y, x, type);
  if (comparison == le || comparison == ls) return !is_less(y, x, type);
  return !is_less(x, y, type);
}

std::optional<Bits> divide(bool wants_remainder, Bits a, Bits b, Type type) {
  // The PTX manual leaves division by zero and the sign of a remainder unspecified.
  if (b == 0 || is_less(a, 0, type) || is_less(b, 0, type)) return std::nullopt;
  return wants_remainder ? a % b : a / b;
}

Bits shift_right(Bits a, Bits count, Type type) {
  if (is_signed(type)) return static_cast<std::int64_t>(a) >> std::min<Bits>(count, 63);
  return count < 64 ? a >> count : 0;
}

std::optional<Bits> evaluate_plain(Opcode opcode, Bits a, Bits b, Type type) {
  const Bits wide_b = extended(b, type), count = extended(b, Type::u32);
  switch (opcode) {
    case Opcode::add: return a + b;
    case Opcode::sub: return a - b;
    case Opcode::neg: return 0 - a;
    case Opcode::div:
    case Opcode::rem: return divide(opcode == Opcode::rem, a, wide_b, type);
    case Opcode::min: return is_less(a, wide_b, type) ? a : b;
    case Opcode::max: return is_less(a, wide_b, type) ? b : a;
    case Opcode::and_: return a & b;
    case Opcode::or_: return a | b;
    case Opcode::xor_: return a ^ b;
    case Opcode::not_: return ~a;
    case Opcode::shl: return count < 64 ? a << count : 0;
    case Opcode::shr: return shift_right(a, count, type);
    default: return std::nullopt;
  }
}

}  // namespace

std::uint64_t extended(std::uint64_t bits, Type type) {
  const unsigned unused = 64 - std::min(bit_size(type), 64U);
  bits <<= unused;
  return is_signed(type) ? static_cast<std::int64_t>(bits) >> unused : bits >> unused;
}

std::optional<std::uint64_t> evaluate(const Instruction& instruction,
                                      std::span<const std::uint64_t> sources) {
  if (sources.empty() || instruction.types.size() == 0 || instruction.modifiers.size() > 1 ||
      !std::ranges::all_of(instruction.types, is_whole_number)) {
    return std::nullopt;
  }
  const Type type = instruction.types[0];
  const Modifier modifier = instruction.modifiers[0];
  const Bits a = extended(sources[0], type), b = sources.size() > 1 ? sources[1] : 0;

  if (instruction.opcode == Opcode::setp) return compare(modifier, a, extended(b, type), type);
  if (instruction.opcode == Opcode::mul || instruction.opcode == Opcode::mad) {
    const Bits sum = a * extended(b, type) + (sources.size() > 2 ? sources[2] : 0);
    if (modifier == Modifier::hi) return std::nullopt;
    return modifier == Modifier::wide ? sum : extended(sum, type);
  }
  if (modifier != Modifier::none) return std::nullopt;
  if (instruction.opcode == Opcode::cvt) {
    return extended(extended(sources[0], instruction.types[1]), type);
  }
  const std::optional<Bits> result = evaluate_plain(instruction.opcode, a, b, type);
  return result ? std::optional(extended(*result, type)) : std::nullopt;
}

}  // namespace cukiln::ptx
