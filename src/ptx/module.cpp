#include "ptx/module.hpp"

#include <charconv>

namespace cukiln::ptx {
namespace {

void add_reference(std::vector<Reference>& references, const Operand& operand, Position position) {
  if (operand.kind != Operand::Kind::function && operand.kind != Operand::Kind::global) return;
  references.push_back({operand, position.line});
}

}  // namespace

std::uint64_t Variable::size() const {
  std::uint64_t bytes = element_size();
  for (const std::uint64_t dimension : dimensions) bytes *= dimension;
  return bytes;
}

std::uint64_t Variable::alignment() const {
  return std::max<std::uint64_t>(stated_alignment, element_size());
}

void Function::append(Instruction instruction, std::span<const Operand> its_operands) {
  instruction.first_operand = static_cast<Index>(operands.size());
  instruction.operand_count = static_cast<Index>(its_operands.size());
  operands.insert(operands.end(), its_operands.begin(), its_operands.end());
  instructions.push_back(instruction);
}

Operand Function::group(Operand::Kind kind, std::span<const Operand> its_elements) {
  const auto first = static_cast<Index>(operands.size());
  operands.insert(operands.end(), its_elements.begin(), its_elements.end());
  return {.kind = kind, .index = first, .value = std::ssize(its_elements)};
}

Call call_parts(const Function& function, const Instruction& call) {
  std::span<const Operand> rest = function.operands_of(call);
  const auto take_list = [&]() -> std::span<const Operand> {
    if (rest.empty() || rest.front().kind != Operand::Kind::list) return {};
    const auto list = function.elements(rest.front());
    rest = rest.subspan(1);
    return list;
  };
  Call parts;
  parts.results = take_list();
  if (rest.empty()) return parts;
  parts.callee = rest.front();
  rest = rest.subspan(1);
  parts.arguments = take_list();
  if (!rest.empty()) parts.candidates = &rest.front();
  return parts;
}

std::vector<Reference> references_of(const Function& function) {
  std::vector<Reference> references;
  for (const Instruction& instruction : function.instructions) {
    for (const Operand& operand : function.operands_of(instruction)) {
      for (const Operand& element : function.elements(operand)) {
        add_reference(references, element, instruction.position);
      }
    }
  }
  for (const Variable& variable : function.variables) {
    for (const Reference& reference : references_of(variable)) references.push_back(reference);
  }
  for (const Operand& mention : function.mentions) {
    add_reference(references, mention, function.position);
  }
  if (function.alias_of != no_index) {
    add_reference(references, {.kind = Operand::Kind::function, .index = function.alias_of},
                  function.position);
  }
  return references;
}

std::vector<Reference> references_of(const Variable& variable) {
  std::vector<Reference> references;
  for (const Relocation& relocation : variable.relocations) {
    add_reference(references, relocation.target, variable.position);
  }
  return references;
}

int Module::architecture() const {
  int number = 0;
  const std::size_t digits = target.find('_') + 1;
  std::from_chars(target.data() + digits, target.data() + target.size(), number);
  return number;
}

}  // namespace cukiln::ptx
