#pragma once

#include <string>

#include "cpu/golden/trial.hpp"
#include "ptx/table.hpp"

namespace cukiln::golden {

/// How an instruction is tried. An interpreter may take another path for each.
enum class Manner {
  plain,
  guarded,    ///< Some lanes skip it.
  in_place,   ///< Its result replaces an operand.
  literal,    ///< Its last value is a literal.
  wide,       ///< Its integers are in registers wider than their type.
  shared,     ///< Its generic address is in shared memory.
  contended,  ///< Eight lanes update each address.
  split,      ///< Two sets of lanes each name themselves as its members.
  rounded,    ///< A matrix product, of values whose sums are not exact.
};

/// Whether `manner` makes sense for an instruction, and differs from the plain one.
bool suits(Manner manner, const ptx::Form& form, const ptx::Instruction& instruction);

/// Gives the trial of an instruction, and appends its kernel to `module`. `seed` picks its
/// literals, selectors and optional operands.
Trial instruction_trial(const ptx::Form& form, const ptx::Instruction& instruction, Manner manner,
                        std::uint64_t seed, std::string& module);

/// Whether ptxas 13.0 makes code of `statement` that contradicts the ISA whatever its operands.
bool is_assembled_wrongly(const ptx::Instruction& instruction, const std::string& statement);

/// What the ISA allows an instruction.
Tolerance tolerance_of(const ptx::Instruction& instruction, Manner manner);

}  // namespace cukiln::golden
