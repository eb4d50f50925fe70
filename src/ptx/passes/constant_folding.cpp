#include <optional>
#include <utility>

#include "ptx/match.hpp"
#include "ptx/passes/effects.hpp"
#include "ptx/passes/evaluate.hpp"
#include "ptx/passes/passes.hpp"

namespace cukiln::ptx {
namespace {

/// `bits` as a literal for an operand of `type`, if that takes literals.
std::optional<Operand> literal_for(std::uint64_t bits, Type type) {
  const auto value = static_cast<std::int64_t>(extended(bits, type));
  if (type == Type::f32) return Operand{.kind = Operand::Kind::f32, .value = value};
  if (type == Type::f64) return Operand{.kind = Operand::Kind::f64, .value = value};
  if (is_float(type) || traits(type).packed != 1 || bit_size(type) > 64) return std::nullopt;
  return Operand{.kind = Operand::Kind::integer, .value = value};
}

class ConstantFolder {
 public:
  ConstantFolder(const Module& module, Function& function)
      : module_(module), function_(function), contents_(function.registers.size()) {
    for (const Instruction& instruction : function.instructions) {
      for_each_written(function, instruction, [&](Index reg) { ++contents_[reg].writes_in_all; });
    }
    for (Index reg = 0; reg < contents_.size(); ++reg) {
      const Index declared = function.registers[reg].variable;
      if (declared < function.result_count + function.parameter_count)
        ++contents_[reg].writes_in_all;
    }
  }

  void run() {
    std::size_t kept = 0;
    for (Instruction instruction : function_.instructions) {
      if (instruction.opcode == Opcode::label) ++stretch_;
      if (is_verbatim(function_, instruction)) {
        learn(instruction);
      } else if (is_executable(instruction.opcode)) {
        if (!resolve_guard(instruction.guard)) continue;
        use_originals(instruction);
        simplify(instruction);
        use_literals(instruction);
        learn(instruction);
      }
      function_.instructions[kept++] = instruction;
    }
    function_.instructions.resize(kept);
  }

 private:
  /// What a register is known to hold.
  struct Content {
    unsigned writes_in_all = 0;
    unsigned writes_so_far = 0;
    unsigned stretch = 0;  ///< The run of code between labels in which this was recorded.
    std::optional<std::uint64_t> bits;
    Index original = no_index;  ///< The register that it is a copy of.
    unsigned original_writes = 0;
  };

  Type type_of(const Operand& reg) const { return function_.registers[reg.index].type; }

  std::optional<std::uint64_t> bits_in(Index reg) const {
    const Content& content = contents_[reg];
    return content.stretch == stretch_ || content.writes_in_all == 1 ? content.bits : std::nullopt;
  }

  std::optional<std::uint64_t> bits_of(const Operand& operand) const {
    if (operand.kind == Operand::Kind::integer && !operand.is_address) return operand.value;
    return is_plain_register(operand) ? bits_in(operand.index) : std::nullopt;
  }

  /// A predicate's value. Any literal but zero is true.
  std::optional<bool> truth_of(const Operand& operand) const {
    const auto bits = bits_of(operand);
    return bits ? std::optional(*bits != 0) : std::nullopt;
  }

  Index original_of(Index reg) const {
    const Content& content = contents_[reg];
    const bool is_current = content.stretch == stretch_ && content.original != no_index &&
                            contents_[content.original].writes_so_far == content.original_writes;
    return is_current ? content.original : reg;
  }

  /// Folds a constant guard. Returns false if the instruction never runs.
  bool resolve_guard(Guard& guard) const {
    if (!guard) return true;
    guard.predicate = original_of(guard.predicate);
    const auto bits = bits_in(guard.predicate);
    return !bits || (*bits != 0) != std::exchange(guard, {}).is_negated;
  }

  Operand with_originals(Operand operand) {
    if (operand.kind == Operand::Kind::reg) operand.index = original_of(operand.index);
    if (operand.kind != Operand::Kind::vector) return operand;
    // Instructions may share a vector operand, so copy it on change.
    const auto old = function_.elements(operand);
    std::vector<Operand> elements(old.begin(), old.end());
    for (Operand& element : elements) element = with_originals(element);
    return std::ranges::equal(elements, old) ? operand : function_.group(operand.kind, elements);
  }

  void use_originals(const Instruction& instruction) {
    for (Index i = has_destination(function_, instruction); i < instruction.operand_count; ++i) {
      const Operand changed = with_originals(function_.operands[instruction.first_operand + i]);
      function_.operands[instruction.first_operand + i] = changed;
    }
  }

  /// The source that the instruction returns unchanged, as in `x + 0`.
  std::optional<Operand> passed_on(const Instruction& instruction) const {
    const auto operands = function_.operands_of(instruction);
    const Type type = instruction.types[0];
    if (instruction.opcode == Opcode::selp) {
      const auto choice = truth_of(operands[3]);
      return choice ? std::optional(operands[*choice ? 1 : 2]) : std::nullopt;
    }
    if (operands.size() != 3 || is_float(type) || traits(type).packed != 1) return std::nullopt;
    const auto beside = [&](std::uint64_t neutral, bool commutes) -> std::optional<Operand> {
      if (bits_of(operands[2]) == neutral) return operands[1];
      if (commutes && bits_of(operands[1]) == neutral) return operands[2];
      return std::nullopt;
    };
    switch (instruction.opcode) {
      case Opcode::add:
      case Opcode::or_:
      case Opcode::xor_: return beside(0, true);
      case Opcode::sub:
      case Opcode::shl:
      case Opcode::shr: return beside(0, false);
      case Opcode::div: return beside(1, false);
      case Opcode::mul: return instruction.has(Modifier::lo) ? beside(1, true) : std::nullopt;
      case Opcode::and_: return type == Type::pred ? beside(1, true) : std::nullopt;
      default: return std::nullopt;
    }
  }

  std::optional<std::uint64_t> result_of(const Instruction& instruction) const {
    std::array<std::uint64_t, 3> sources{};
    const auto operands = function_.operands_of(instruction).subspan(1);
    if (operands.size() > sources.size()) return std::nullopt;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const auto bits = bits_of(operands[i]);
      if (!bits) return std::nullopt;
      sources[i] = instruction.types[0] == Type::pred ? *bits != 0 : *bits;
    }
    return evaluate(instruction, std::span(sources).first(operands.size()));
  }

  void simplify(Instruction& instruction) {
    if (instruction.opcode == Opcode::mov || !is_pure(function_, instruction)) return;
    const Operand destination = function_.operands_of(instruction)[0];
    if (!is_plain_register(destination) || !is_movable(type_of(destination))) return;
    std::optional<Operand> source;
    if (const auto bits = result_of(instruction)) {
      source = literal_for(*bits, type_of(destination));
    } else if (source = passed_on(instruction); source && !is_plain_register(*source)) {
      source = source->is_literal()
                   ? literal_for(literal_bits(*source, instruction.types[0]), type_of(destination))
                   : std::nullopt;
    } else if (source && !is_compatible(type_of(*source), type_of(destination))) {
      return;
    }
    if (source) turn_into_move(function_, instruction, *source);
  }

  const Form* form_of(const Instruction& instruction) const {
    for (const Form& form : forms_of(instruction.opcode)) {
      if (form.accepts_types(instruction) && form.accepts_modifiers(instruction) &&
          !match_operands(module_, function_, instruction, form)) {
        return &form;
      }
    }
    return nullptr;
  }

  void use_literals(const Instruction& instruction) {
    const Form* form = nullptr;
    for (Index i = has_destination(function_, instruction); i < instruction.operand_count; ++i) {
      Operand& operand = function_.operands[instruction.first_operand + i];
      if (!is_plain_register(operand) || !bits_in(operand.index)) continue;
      if (form == nullptr) form = form_of(instruction);
      // Rule `i` matches operand `i` only if no optional operand comes before it.
      if (form == nullptr || form->operands.size() < instruction.operand_count) return;
      const auto is_required = [](const OperandRule& rule) {
        return rule.presence == OperandRule::Presence::required;
      };
      if (!std::ranges::all_of(std::span(form->operands).first(i + 1), is_required)) return;
      const OperandRule& rule = form->operands[i];
      const Type type = rule.type(instruction);
      if (rule.role != OperandRule::Role::source || rule.needs_register ||
          rule.selection != OperandRule::Selection::none ||
          (type == Type::pred && instruction.opcode != Opcode::mov)) {
        continue;
      }
      operand = literal_for(*bits_in(operand.index), type).value_or(operand);
    }
  }

  void learn(const Instruction& instruction) {
    for_each_written(function_, instruction, [&](Index reg) {
      Content& content = contents_[reg];
      content = {content.writes_in_all, content.writes_so_far + 1, stretch_};
    });
    if (instruction.opcode != Opcode::mov || instruction.guard) return;
    const auto operands = function_.operands_of(instruction);
    if (!is_plain_register(operands[0])) return;
    Content& content = contents_[operands[0].index];
    if (operands[1].is_literal()) {
      content.bits = literal_bits(operands[1], instruction.types[0]);
    } else if (is_plain_register(operands[1]) && type_of(operands[1]) == type_of(operands[0])) {
      content.bits = bits_in(operands[1].index);
      content.original = operands[1].index;
      content.original_writes = contents_[operands[1].index].writes_so_far;
    }
  }

  const Module& module_;
  Function& function_;
  std::vector<Content> contents_;
  unsigned stretch_ = 1;
};

}  // namespace

void fold_constants(const Module& module, Function& function) {
  ConstantFolder(module, function).run();
}

}  // namespace cukiln::ptx
