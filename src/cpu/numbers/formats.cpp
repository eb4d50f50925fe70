#include "cpu/numbers/formats.hpp"

#include <cfenv>

namespace cukiln::cpu {

Rounding rounding_of(const ptx::Instruction& instruction) {
  using enum ptx::Modifier;
  switch (instruction.rounding()) {
    case rna: return Rounding::nearest_away;
    case rz:
    case rzi: return Rounding::zero;
    case rm:
    case rmi: return Rounding::down;
    case rp:
    case rpi: return Rounding::up;
    default: return Rounding::nearest_even;
  }
}

RoundingScope::RoundingScope(Rounding rounding) {
  if (rounding == Rounding::zero) std::fesetround(FE_TOWARDZERO);
  if (rounding == Rounding::down) std::fesetround(FE_DOWNWARD);
  if (rounding == Rounding::up) std::fesetround(FE_UPWARD);
}

RoundingScope::~RoundingScope() { std::fesetround(FE_TONEAREST); }

Format format_of(ptx::Type type) {
  using enum ptx::Type;
  switch (type) {
    case f64: return f64_format;
    case tf32: return tf32_format;
    case f16:
    case f16x2: return f16_format;
    case bf16:
    case bf16x2: return bf16_format;
    case e4m3:
    case e4m3x2: return e4m3_format;
    case e5m2:
    case e5m2x2: return e5m2_format;
    default: return f32_format;
  }
}

double add_rounding_to_odd(double a, double b) {
  const double sum = a + b;
  const double b_in_sum = sum - a;
  const double error = (a - (sum - b_in_sum)) + (b - b_in_sum);
  const auto bits = std::bit_cast<std::uint64_t>(sum);
  if (!std::isfinite(sum) || error == 0 || bits % 2 == 1) return sum;
  return std::bit_cast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

}  // namespace cukiln::cpu
