#include "ptx/passes/effects.hpp"
#include "ptx/passes/passes.hpp"

namespace cukiln::ptx {

void optimize(Module& module) {
  for (Function& function : module.functions) {
    // Skip functions with unknown instructions kept as text: their register use is unknown.
    const auto is_opaque = [&](const Instruction& instruction) {
      return instruction.opcode == Opcode::unknown && !is_verbatim(function, instruction);
    };
    if (std::ranges::any_of(function.instructions, is_opaque)) continue;
    fold_constants(module, function);
    remove_dead_code(function);  // Fewer labels give the next pass longer basic blocks.
    eliminate_common_subexpressions(function);
    fold_constants(module, function);
    remove_dead_code(function);
  }
}

}  // namespace cukiln::ptx
