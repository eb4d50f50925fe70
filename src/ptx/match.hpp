#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "ptx/module.hpp"
#include "ptx/table.hpp"

namespace cukiln::ptx {

/// Why the operands of an instruction do not fit a form.
struct Mismatch {
  int progress = 0;     ///< How far matching got. The form that gets furthest explains the error.
  std::string problem;  ///< Message text after the mnemonic: "takes 3 operands, not 2".
};

/// Checks the operands of `instruction` against a form that matches its types and modifiers.
std::optional<Mismatch> match_operands(const Module& module, const Function& function,
                                       const Instruction& instruction, const Form& form);

/// Checks the operands of a `call` against its callee or prototype; returns any error.
std::optional<std::string> match_call(const Module& module, const Function& function,
                                      const Instruction& call);

/// Whether a register or parameter of type `given` may stand where `wanted` is expected.
bool is_compatible(Type given, Type wanted);
bool is_compatible_literal(const Operand& literal, Type wanted);

/// The variable that an operand names, or whose element it is; else null.
const Variable* variable_of(const Module& module, const Function& function, const Operand& operand);

}  // namespace cukiln::ptx
