#include "ptx/progress/early_exit.hpp"

#include <map>
#include <variant>

#include "ptx/passes/effects.hpp"
#include "ptx/passes/evaluate.hpp"
#include "ptx/progress/code.hpp"

namespace cukiln::ptx::progress {
namespace {

/// Looks for side effects on every path possible while the near (cancellation) flag is set.
class CancelledWalk {
 public:
  explicit CancelledWalk(const Function& kernel) : kernel_(kernel) {
    for (std::size_t i = 0; i < kernel.instructions.size(); ++i) {
      const Instruction& instruction = kernel.instructions[i];
      if (instruction.opcode == Opcode::label)
        labels_[kernel.operands_of(instruction)[0].index] = i;
    }
  }

  std::optional<ParameterPlace> run() {
    // Give up after a fixed number of steps, which loops or many branches exhaust.
    for (int steps = 2048; !paths_.empty(); --steps) {
      if (steps == 0 || !step()) return std::nullopt;
    }
    return progress_;
  }

 private:
  struct ParameterAddress {
    Index parameter;
  };
  /// A register's abstract value: unknown, a constant, 8 parameter bytes, or a parameter address.
  using Knowledge = std::variant<std::monostate, std::uint64_t, ParameterPlace, ParameterAddress>;

  struct Path {
    std::size_t next = 0;
    std::map<Index, Knowledge> registers;
  };

  /// Advances the last path by one instruction. Returns false if it may have a side effect.
  bool step() {
    const std::size_t at = paths_.back().next++;
    if (at == kernel_.instructions.size()) {
      paths_.pop_back();
      return true;
    }
    const Instruction& instruction = kernel_.instructions[at];
    if (!is_executable(instruction.opcode)) return true;

    std::optional<bool> runs = true;
    if (const Guard& guard = instruction.guard) {
      runs = truth_of(
          {.kind = Operand::Kind::reg, .is_negated = guard.is_negated, .index = guard.predicate});
    }
    if (runs == false) return true;
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::ret || opcode == Opcode::exit) {
      if (runs) paths_.pop_back();
    } else if (opcode == Opcode::bra) {
      if (!runs) paths_.push_back(paths_.back());
      paths_.back().next = labels_.at(kernel_.operands_of(instruction)[0].index);
    } else {
      if (!stays_within_block(instruction)) return false;
      const Knowledge result = runs ? result_of(instruction) : Knowledge();
      for_each_written(kernel_, instruction,
                       [&](Index reg) { paths_.back().registers[reg] = result; });
    }
    return true;
  }

  bool stays_within_block(const Instruction& instruction) const {
    using enum Opcode;
    if (instruction.opcode == st) {
      return instruction.space() == Space::local ||
             (instruction.space() == Space::shared && !instruction.has(Modifier::shared_cluster));
    }
    constexpr std::array harmless{ld,   ldu,    mov,   addc,      subc,          madc,
                                  add,  sub,    mad,   bar,       barrier,       shfl,
                                  vote, membar, fence, nanosleep, bar_warp_sync, activemask};
    return is_pure(kernel_, instruction) || std::ranges::count(harmless, instruction.opcode) != 0;
  }

  Knowledge knowledge_of(const Operand& operand) const {
    using Kind = Operand::Kind;
    if (operand.kind == Kind::integer) return static_cast<std::uint64_t>(operand.value);
    if (operand.kind == Kind::variable && operand.index < kernel_.parameter_count) {
      return ParameterAddress{operand.index};
    }
    if (operand.kind != Kind::reg) return {};
    const auto found = paths_.back().registers.find(operand.index);
    return found == paths_.back().registers.end() ? Knowledge() : found->second;
  }

  /// Like `knowledge_of`, but unknown if the operand is an address or has an offset.
  Knowledge value_of(const Operand& operand) const {
    const bool is_plain = operand.kind == Operand::Kind::integer || operand.value == 0;
    return is_plain && !operand.is_address ? knowledge_of(operand) : Knowledge();
  }

  std::optional<std::uint64_t> bits_of(const Operand& operand) const {
    const Knowledge value = value_of(operand);
    const auto* bits = std::get_if<std::uint64_t>(&value);
    return bits != nullptr ? std::optional(*bits) : std::nullopt;
  }

  std::optional<bool> truth_of(const Operand& operand) const {
    const auto bits = bits_of(operand);
    return bits ? std::optional((*bits != 0) != operand.is_negated) : std::nullopt;
  }

  static Knowledge from(std::optional<std::uint64_t> bits) {
    return bits ? Knowledge(*bits) : Knowledge();
  }

  /// Three-valued logic: one known operand may decide `and` or `or`.
  static std::optional<bool> combine(Modifier operation, std::optional<bool> a,
                                     std::optional<bool> b) {
    if (operation == Modifier::xor_) return a && b ? std::optional(*a != *b) : std::nullopt;
    const bool settles = operation == Modifier::or_;
    if (a == settles || b == settles) return settles;
    return a && b ? std::optional(!settles) : std::nullopt;
  }

  Knowledge result_of(const Instruction& instruction) {
    using enum Modifier;
    const auto operands = kernel_.operands_of(instruction);
    if (!has_destination(kernel_, instruction) || !is_plain_register(operands[0])) return {};
    const auto sources = operands.subspan(1);
    const Type type = instruction.types[0];
    switch (instruction.opcode) {
      case Opcode::ld: return load(instruction, operands[0], sources[0]);
      case Opcode::mov:
        return type == Type::pred ? from(truth_of(sources[0])) : value_of(sources[0]);
      case Opcode::cvta:
        return instruction.space() == Space::global ? value_of(sources[0]) : Knowledge();
      case Opcode::selp: {
        const auto choice = truth_of(sources[2]);
        return choice ? value_of(sources[*choice ? 0 : 1]) : Knowledge();
      }
      // The thread's own predicate is one input of the reduction, and may decide it.
      case Opcode::bar:
      case Opcode::barrier:
      case Opcode::vote: {
        const Modifier operation = instruction.which({or_, any, and_, all});
        if (operation == none) return {};
        const Operand& own = instruction.opcode == Opcode::vote ? sources[0] : sources.back();
        return from(combine(operation == or_ || operation == any ? or_ : and_, truth_of(own), {}));
      }
      case Opcode::setp: {
        const Instruction plain{.opcode = Opcode::setp,
                                .modifiers = {instruction.comparison()},
                                .types = instruction.types};
        const auto bits = compute(plain, sources.first(2));
        const auto holds = bits ? std::optional(*bits != 0) : std::nullopt;
        if (sources.size() == 2) return from(holds);
        return from(combine(instruction.which({and_, or_, xor_}), holds, truth_of(sources[2])));
      }
      default: break;
    }
    if (type != Type::pred) return from(compute(instruction, sources));
    if (instruction.opcode == Opcode::not_) return from(combine(xor_, truth_of(sources[0]), true));
    if (sources.size() != 2) return {};
    const Modifier operation = instruction.opcode == Opcode::or_    ? or_
                               : instruction.opcode == Opcode::and_ ? and_
                                                                    : xor_;
    return from(combine(operation, truth_of(sources[0]), truth_of(sources[1])));
  }

  std::optional<std::uint64_t> compute(const Instruction& instruction,
                                       std::span<const Operand> sources) const {
    std::vector<std::uint64_t> values;
    for (const Operand& source : sources) {
      const auto bits = bits_of(source);
      if (!bits) return std::nullopt;
      values.push_back(*bits);
    }
    return evaluate(instruction, values);
  }

  Knowledge load(const Instruction& instruction, const Operand& to, const Operand& address) {
    const Knowledge base = knowledge_of(address);
    if (const auto* within = std::get_if<ParameterAddress>(&base)) {
      if (instruction.space() != Space::param || bit_size(instruction.types[0]) != 64) return {};
      return ParameterPlace{within->parameter, static_cast<std::size_t>(address.value)};
    }
    // Only cukiln's own flag is never cleared; the register's name identifies loads of it.
    const auto* state = std::get_if<ParameterPlace>(&base);
    if (state == nullptr || address.value != static_cast<std::int64_t>(near_flag) ||
        kernel_.variables[kernel_.registers[to.index].variable].name != flag_register) {
      return {};
    }
    if (!progress_) progress_ = *state;
    return progress_ == *state ? Knowledge(std::uint64_t{1}) : Knowledge();
  }

  const Function& kernel_;
  std::map<Index, std::size_t> labels_;
  std::vector<Path> paths_ = std::vector<Path>(1);
  std::optional<ParameterPlace> progress_;
};

}  // namespace

std::optional<ParameterPlace> find_early_exit(const Function& kernel) {
  if (std::ranges::count(kernel.variables, flag_register, &Variable::name) == 0)
    return std::nullopt;
  return CancelledWalk(kernel).run();
}

}  // namespace cukiln::ptx::progress
