#pragma once

#include <string_view>

#include "ptx/module.hpp"
#include "ptx/source.hpp"
#include "ptx/table.hpp"

namespace cukiln::ptx {

/// Checks each instruction against the table: its modifiers and types, the count, kinds and sizes
/// of its operands, and the version and target that it needs. `Opcode::unknown` is not checked.
/// Throws BuildError, whose details quote the line if `text`, the module's source, is given.
void verify(const Module& module, std::string_view text = {});

/// Like `verify`, but only header errors throw. Any other error is stored in the `defect` of its
/// function or variable.
void verify_leniently(Module& module);

/// All that `verify` checks but the instructions: the header, the variables and the parameters.
void verify_declarations(const Module& module, std::string_view text = {});

/// Checks one instruction against `forms`, the forms of its opcode that accept its types and
/// modifiers, at the level `allowed`. Returns the lowest level that the instruction needs.
Level verify_instruction(Source source, const Module& module, const Function& function,
                         const Instruction& instruction, std::span<const Form* const> forms,
                         Level allowed);

}  // namespace cukiln::ptx
