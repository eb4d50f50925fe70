#include "ptx/passes/effects.hpp"

#include "ptx/table.hpp"

namespace cukiln::ptx {
namespace {

/// Whether the instruction reads a volatile special register, such as `%clock`.
bool reads_changing_register(const Function& function, const Instruction& instruction) {
  for (const Operand& operand : function.operands_of(instruction)) {
    for (const Operand& element : function.elements(operand)) {
      if (element.kind != Operand::Kind::special) continue;
      const Special special = element.special().special;
      if (special == Special::warpid || special == Special::smid || special == Special::pm ||
          special == Special::pm_64 ||
          (special >= Special::clock && special <= Special::globaltimer_hi)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

bool has_destination(const Function& function, const Instruction& instruction) {
  if (instruction.opcode <= Opcode::unknown || instruction.operand_count == 0) return false;
  switch (instruction.opcode) {
    case Opcode::call: return function.operands_of(instruction)[0].kind == Operand::Kind::list;
    case Opcode::bar:
    case Opcode::barrier: return instruction.has(Modifier::red);
    default:
      const std::vector<OperandRule>& rules = forms_of(instruction.opcode).front().operands;
      return !rules.empty() && rules[0].role == OperandRule::Role::destination;
  }
}

bool is_pure(const Function& function, const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::addc:
    case Opcode::subc:
    case Opcode::madc: return false;
    case Opcode::cvta:
    case Opcode::isspacep: return true;
    default:
      return instruction.opcode >= Opcode::add && instruction.opcode <= Opcode::cvt_pack &&
             !instruction.has(Modifier::cc) && !reads_changing_register(function, instruction);
  }
}

bool is_removable(const Function& function, const Instruction& instruction) {
  using enum Modifier;
  if (instruction.opcode != Opcode::ld) return is_pure(function, instruction);
  return instruction.which({volatile_, relaxed, acquire, mmio}) == none;
}

bool is_movable(Type type) { return bit_size(type) != 8; }

void turn_into_move(Function& function, Instruction& instruction, const Operand& source) {
  const Operand destination = function.operands_of(instruction)[0];
  Type type = function.registers[destination.index].type;
  if (is_float(type) && type != Type::f32 && type != Type::f64) {
    type = bit_size(type) == 16 ? Type::b16 : Type::b32;
  }
  instruction = {.opcode = Opcode::mov,
                 .types = {type},
                 .guard = instruction.guard,
                 .first_operand = static_cast<Index>(function.operands.size()),
                 .operand_count = 2,
                 .location = instruction.location,
                 .position = instruction.position};
  function.operands.insert(function.operands.end(), {destination, source});
}

}  // namespace cukiln::ptx
