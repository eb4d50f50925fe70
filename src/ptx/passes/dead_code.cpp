#include <utility>

#include "ptx/passes/effects.hpp"
#include "ptx/passes/passes.hpp"

namespace cukiln::ptx {
namespace {

bool never_falls_through(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return !instruction.guard && (opcode == Opcode::bra || opcode == Opcode::brx_idx ||
                                opcode == Opcode::ret || opcode == Opcode::exit);
}

void remove_unreachable(Function& function) {
  const auto label_of = [&](const Instruction& i) { return function.operands_of(i)[0].index; };
  std::vector<bool> is_target(function.labels.size());
  for (const Instruction& instruction : function.instructions) {
    if (instruction.opcode == Opcode::bra) is_target[label_of(instruction)] = true;
    for (const Operand& operand : verbatim_operands(function, instruction)) {
      if (operand.kind == Operand::Kind::label) is_target[operand.index] = true;
    }
  }
  for (const TargetList& list : function.target_lists) {
    if (list.is_for_calls) continue;
    for (const Index label : list.targets) is_target[label] = true;
  }

  std::vector<Instruction> kept;
  kept.reserve(function.instructions.size());
  bool is_reached = true;
  for (const Instruction& instruction : function.instructions) {
    if (instruction.opcode == Opcode::label) {
      if (!is_target[label_of(instruction)]) continue;
      const bool follows_its_branch = !kept.empty() && kept.back().opcode == Opcode::bra &&
                                      label_of(kept.back()) == label_of(instruction);
      if (follows_its_branch) kept.pop_back();
      is_reached = true;
    }
    if (!is_reached && is_executable(instruction.opcode)) continue;
    kept.push_back(instruction);
    if (never_falls_through(instruction)) is_reached = false;
  }
  function.instructions = std::move(kept);
}

void remove_unneeded(Function& function) {
  // The instructions that write each register, as linked lists.
  struct Write {
    Index instruction, previous;
  };
  std::vector<Write> writes;
  std::vector<Index> last_write(function.registers.size(), no_index);
  std::vector<bool> is_kept(function.instructions.size());
  std::vector<Index> pending;
  const auto keep = [&](Index instruction) {
    if (!is_kept[instruction]) pending.push_back(instruction);
    is_kept[instruction] = true;
  };
  const auto need = [&](Index reg) {
    for (Index& at = last_write[reg]; at != no_index; at = writes[at].previous) {
      keep(writes[at].instruction);
    }
  };

  writes.reserve(is_kept.size());
  for (Index i = 0; i < is_kept.size(); ++i) {
    if (!is_removable(function, function.instructions[i])) keep(i);
    for_each_written(function, function.instructions[i], [&](Index reg) {
      writes.push_back({i, std::exchange(last_write[reg], static_cast<Index>(writes.size()))});
    });
  }
  for (Index reg = 0; reg < last_write.size(); ++reg) {
    if (function.registers[reg].variable < function.result_count) need(reg);
  }
  while (!pending.empty()) {
    const Instruction& instruction = function.instructions[pending.back()];
    pending.pop_back();
    for_each_read(function, instruction, need);
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < is_kept.size(); ++i) {
    if (is_kept[i]) function.instructions[count++] = function.instructions[i];
  }
  function.instructions.resize(count);
}

}  // namespace

void remove_dead_code(Function& function) {
  // Each removal may leave a label or a branch predicate unused. A long chain of dead branches
  // would need a round per branch, so limit the rounds and leave the rest to the assembler.
  constexpr int most_rounds = 8;
  for (int round = 0; round < most_rounds; ++round) {
    const std::size_t before = function.instructions.size();
    remove_unreachable(function);
    remove_unneeded(function);
    if (function.instructions.size() == before) break;
  }
}

}  // namespace cukiln::ptx
