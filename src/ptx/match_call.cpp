#include "ptx/match.hpp"
#include "ptx/print.hpp"
#include "ptx/source.hpp"
#include "support/format.hpp"

namespace cukiln::ptx {
namespace {

class CallMatcher {
 public:
  CallMatcher(const Module& module, const Function& function, const Instruction& instruction)
      : module_(module),
        function_(function),
        operands_(function.operands_of(instruction)),
        call_(call_parts(function, instruction)) {}

  std::optional<std::string> match() const {
    const auto lists = std::ranges::count(operands_, Operand::Kind::list, &Operand::kind);
    const bool is_well_formed =
        std::ssize(operands_) == lists + (call_.candidates != nullptr ? 2 : 1) &&
        (call_.candidates == nullptr || call_.candidates == &operands_.back()) &&
        is_plain(call_.callee);
    if (!is_well_formed) return "is written as: call (results), function, (arguments)";

    if (call_.callee.kind == Operand::Kind::function && call_.candidates == nullptr) {
      return match_function(call_.callee.index);
    }
    if (call_.callee.kind != Operand::Kind::reg || call_.candidates == nullptr) {
      return "needs a function, or a register and then a prototype or a list of targets";
    }
    if (!is_compatible(function_.registers[call_.callee.index].type, Type::u64)) {
      return "needs the function's address in a .u64 register";
    }
    return match_candidates(*call_.candidates);
  }

 private:
  static bool is_plain(const Operand& operand) {
    return !operand.is_address && !operand.is_negated && operand.selector.bits == 0 &&
           (operand.value == 0 || operand.is_literal() || operand.is_group());
  }

  std::optional<std::string> match_candidates(const Operand& candidates) const {
    if (candidates.kind == Operand::Kind::prototype) {
      const Prototype& prototype = function_.prototypes[candidates.index];
      return match_signature(prototype.name, prototype.results, prototype.parameters);
    }
    std::vector<Index> functions;
    if (candidates.kind == Operand::Kind::targets) {
      const TargetList& list = function_.target_lists[candidates.index];
      if (list.is_for_calls) functions = list.targets;
    } else if (const Variable* table = variable_of(module_, function_, candidates)) {
      for (const Relocation& entry : table->relocations) {
        if (entry.target.kind == Operand::Kind::function) functions.push_back(entry.target.index);
      }
    }
    if (functions.empty() || !is_plain(candidates)) {
      return "must end with a .callprototype, a list of .calltargets or a table of functions";
    }
    for (const Index function : functions) {
      if (auto problem = match_function(function)) return problem;
    }
    return {};
  }

  std::optional<std::string> match_function(Index index) const {
    const Function& callee = module_.functions[index];
    if (callee.is_kernel) return formatted("cannot call {}, a kernel", in_quotes(callee.name));
    if (!callee.has_body && callee.alias_of == no_index && callee.linkage == Linkage::local) {
      return formatted("calls {}, which has no body and is not .extern", in_quotes(callee.name));
    }
    return match_signature(callee.name, callee.results(), callee.parameters());
  }

  std::optional<std::string> match_signature(std::string_view callee,
                                             std::span<const Variable> results,
                                             std::span<const Variable> parameters) const {
    // A final unsized array parameter takes the variadic arguments, and may be omitted.
    if (parameters.size() == call_.arguments.size() + 1 && parameters.back().size() == 0) {
      parameters = parameters.first(call_.arguments.size());
    }
    if (auto problem = match_list(callee, "result", call_.results, results)) return problem;
    return match_list(callee, "argument", call_.arguments, parameters);
  }

  std::optional<std::string> match_list(std::string_view callee, std::string_view noun,
                                        std::span<const Operand> given,
                                        std::span<const Variable> formal) const {
    if (given.size() != formal.size()) {
      return formatted("has {} {}{}, but {} has {}", given.size(), noun,
                       given.size() == 1 ? "" : "s", in_quotes(callee), formal.size());
    }
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (fits(given[i], formal[i], noun == "result")) continue;
      return formatted("needs {} {}, {}, to be .{}{} as in {}", noun, i + 1,
                       in_quotes(print(module_, function_, given[i])), name(formal[i].type),
                       formal[i].dimensions.empty()
                           ? ""
                           : formatted(" in a .param of {} bytes, aligned to {},", formal[i].size(),
                                       formal[i].alignment()),
                       in_quotes(callee));
    }
    return {};
  }

  bool fits(const Operand& given, const Variable& formal, bool is_result) const {
    if (!is_plain(given)) return false;
    if (given.kind == Operand::Kind::sink) return is_result;
    if (given.kind == Operand::Kind::variable) return fits_variable(given.index, formal);
    const auto elements = function_.elements(given);
    if (!formal.dimensions.empty() || elements.size() != formal.vector_size) return false;
    return std::ranges::all_of(elements, [&](const Operand& element) {
      if (element.is_literal()) return !is_result && is_compatible_literal(element, formal.type);
      return element.kind == Operand::Kind::reg &&
             is_compatible(function_.registers[element.index].type, formal.type);
    });
  }

  bool fits_variable(Index index, const Variable& formal) const {
    const Variable& given = function_.variables[index];
    if (given.space != Space::param || index < function_.result_count + function_.parameter_count ||
        given.dimensions.empty() != formal.dimensions.empty()) {
      return false;
    }
    if (formal.size() == 0) return true;
    return is_compatible(given.type, formal.type) && given.size() == formal.size() &&
           (given.dimensions.empty() || given.alignment() == formal.alignment());
  }

  const Module& module_;
  const Function& function_;
  std::span<const Operand> operands_;
  Call call_;
};

}  // namespace

std::optional<std::string> match_call(const Module& module, const Function& function,
                                      const Instruction& call) {
  return CallMatcher(module, function, call).match();
}

}  // namespace cukiln::ptx
