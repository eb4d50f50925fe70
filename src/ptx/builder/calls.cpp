// A call in CUDA's convention: each value goes through a `.param` variable of the call's own scope.

#include "ptx/builder/declarations.hpp"
#include "ptx/builder/writer.hpp"
#include "ptx/source.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::ptx {

class FunctionWriter::CallSequence {
 public:
  CallSequence(FunctionWriter& writer, const Operand& callee, Site site)
      : writer_(writer), callee_(callee), site_(site) {}

  void add(std::span<const Operand> arguments, const Operand& result) {
    const bool has_result = is_direct() ? callee().result_count != 0 : !is_sink(result);
    if (is_direct()) check_counts(arguments.size(), result);

    writer_.add_statement(Opcode::open_scope);
    std::vector<Operand> results, passed;
    if (has_result) results.push_back(carrier(result, 0, "$result0"));
    for (const Operand& argument : arguments) {
      const std::size_t place = results.size() + passed.size();
      passed.push_back(carrier(argument, place, formatted("$argument{}", passed.size())));
      if (passed.back() == argument) continue;
      writer_.add_checked(access("st", argument, place), {},
                          std::array{at(passed.back()), argument}, site_);
    }
    add_call(results, passed);
    if (!is_sink(result) && results[0] != result) {
      writer_.add_checked(access("ld", result, 0), {}, std::array{result, at(results[0])}, site_);
    }
    writer_.add_statement(Opcode::close_scope);
  }

 private:
  static bool is_sink(const Operand& operand) { return operand.kind == Operand::Kind::sink; }
  static Operand at(const Operand& variable) {
    return {.kind = variable.kind, .is_address = true, .index = variable.index};
  }

  bool is_direct() const { return callee_.kind == Operand::Kind::function; }
  const Function& callee() const { return writer_.module_.ir.functions[callee_.index]; }

  void check_counts(std::size_t arguments, const Operand& result) const {
    if (arguments != callee().parameter_count) {
      fail_at(site_, formatted("{} takes {}, but is given {}", callee().name,
                               counted(callee().parameter_count, "argument"), arguments));
    }
    if (!is_sink(result) && callee().result_count == 0) {
      fail_at(site_, callee().name + " has no result");
    }
  }

  /// The type of the value at `place` among the result and the arguments.
  Type type_at(const Operand& value, std::size_t place) const {
    if (is_direct()) return writer_.module_.function(callee_.index).declared_types[place];
    if (value.kind != Operand::Kind::reg) {
      fail_at(site_, "an indirect call takes its types from registers, so it cannot take literals");
    }
    return writer_.ir().registers[value.index].type;
  }

  std::string access(std::string_view opcode, const Operand& value, std::size_t place) const {
    const Type type = type_at(value, place);
    const bool is_half = type == Type::f16 || type == Type::f16x2;
    return formatted("{}.param.{}", opcode, name(is_half ? bits_like(type) : type));
  }

  /// The `.param` variable that passes `value`: a new one, unless `value` already is one.
  Operand carrier(const Operand& value, std::size_t place, std::string name) {
    std::vector<Variable>& variables = writer_.ir().variables;
    if (value.kind == Operand::Kind::variable && variables[value.index].space == Space::param) {
      return value;
    }
    Variable variable =
        is_direct() ? callee().variables[place]
                    : Variable{.space = Space::param, .type = bits_like(type_at(value, place))};
    if (!variable.dimensions.empty() && !is_sink(value)) {
      fail_at(site_, formatted("{} of {} is a struct, so it needs a variable in Space::param",
                               in_quotes(variable.name), callee().name));
    }
    variable.name = std::move(name);
    const Operand declared{.kind = Operand::Kind::variable,
                           .index = static_cast<Index>(variables.size())};
    variables.push_back(std::move(variable));
    writer_.add_statement(Opcode::declare, {declared});
    return declared;
  }

  Operand add_prototype(std::span<const Operand> results, std::span<const Operand> arguments) {
    Function& function = writer_.ir();
    const auto index = static_cast<Index>(function.prototypes.size());
    const auto unnamed = [&](const Operand& carried) {
      Variable variable = function.variables[carried.index];
      variable.name = "_";
      return variable;
    };
    Prototype prototype{.name = formatted("$prototype{}", index)};
    std::ranges::transform(results, std::back_inserter(prototype.results), unnamed);
    std::ranges::transform(arguments, std::back_inserter(prototype.parameters), unnamed);
    function.prototypes.push_back(std::move(prototype));
    const Operand operand{.kind = Operand::Kind::prototype, .index = index};
    writer_.add_statement(Opcode::declare, {operand});
    return operand;
  }

  void add_call(std::span<const Operand> results, std::span<const Operand> arguments) {
    Function& function = writer_.ir();
    std::vector<Operand> operands;
    if (!results.empty()) operands.push_back(function.group(Operand::Kind::list, results));
    operands.push_back(callee_);
    operands.push_back(function.group(Operand::Kind::list, arguments));
    if (!is_direct()) operands.push_back(add_prototype(results, arguments));
    writer_.add_checked("call", {}, operands, site_);
  }

  FunctionWriter& writer_;
  Operand callee_;
  Site site_;
};

void FunctionWriter::call(const builder::Operand& callee, Guard guard,
                          std::span<const builder::Operand> arguments,
                          const builder::Operand& result, Site site) {
  std::vector<Operand> owned;
  for (const builder::Operand& argument : arguments) owned.push_back(own(argument, site));
  const std::size_t instructions = ir().instructions.size(), variables = ir().variables.size();
  // ptxas allows no guard on the instructions around a call, so a branch skips them all.
  const Operand past = guard ? ir_operand(new_label({}, site)) : Operand{};
  try {
    if (guard) add_checked("bra", {guard.predicate, !guard.is_negated}, {&past, 1}, site);
    CallSequence(*this, own(callee, site), site).add(owned, own(result, site));
    if (guard) add_statement(Opcode::label, {past});
  } catch (...) {
    ir().instructions.resize(instructions);
    ir().variables.resize(variables);
    throw;
  }
}

}  // namespace cukiln::ptx
