#include "cpu/link/linked.hpp"

#include <cukiln/error.hpp>

#include <algorithm>

#include "cpu/link/grid_sync.hpp"
#include "ptx/parse.hpp"
#include "ptx/verify.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::cpu {
namespace {

enum class Strength : std::uint8_t { declared, weak, strong };

Strength strength_of(ptx::Linkage linkage) {
  if (linkage == ptx::Linkage::external) return Strength::declared;
  return linkage == ptx::Linkage::visible ? Strength::strong : Strength::weak;
}

Strength strength_of(const ptx::Variable& variable) { return strength_of(variable.linkage); }

Strength strength_of(const ptx::Function& function) {
  const bool is_defined = function.has_body || function.alias_of != ptx::no_index;
  return is_defined ? std::max(strength_of(function.linkage), Strength::weak) : Strength::declared;
}

/// Of two `.common` variables, the larger serves both.
bool is_larger(const ptx::Variable& a, const ptx::Variable& b) {
  return a.linkage == ptx::Linkage::common && a.size() > b.size();
}
bool is_larger(const ptx::Function&, const ptx::Function&) { return false; }

template <class T>
void add_symbol(std::unordered_map<std::string_view, Symbol<T>>& table, Symbol<T> symbol) {
  if (symbol->linkage == ptx::Linkage::local) return;
  const auto [entry, is_new] = table.try_emplace(symbol->name, symbol);
  if (is_new) return;
  Symbol<T>& known = entry->second;
  if (strength_of(*symbol) == Strength::strong && strength_of(*known) == Strength::strong) {
    refuse_ptx(*symbol.unit, symbol->position,
               formatted("{} is already defined in {}", demangle(symbol->name), known.unit->file));
  }
  if (strength_of(*symbol) > strength_of(*known) ||
      (strength_of(*symbol) == strength_of(*known) && is_larger(*symbol, *known))) {
    known = symbol;
  }
}

/// What a GPU's driver answers to a text that does not parse.
CUresult status_of_unparsed(std::string_view text) {
  constexpr std::string_view directive = ".version";
  const std::size_t start = text.find(directive);
  if (start == std::string_view::npos) return CUDA_ERROR_INVALID_IMAGE;
  const int major = leading_number(trimmed(text.substr(start + directive.size())));
  return major > ptx::newest_version / 10 ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                                          : CUDA_ERROR_INVALID_PTX;
}

ptx::Module parse_unit(std::string_view text, std::string_view file) {
  try {
    return ptx::parse_leniently(text, file);
  } catch (const BuildError& error) {
    ErrorDetails details = error.details();
    details.status = static_cast<int>(status_of_unparsed(text));
    throw BuildError(error.what(), details);
  }
}

}  // namespace

void refuse_ptx(const ptx::Module& unit, ptx::Position position, std::string_view message) {
  throw BuildError(formatted("{}:{}:{}: {}", unit.file, position.line, position.column, message),
                   {.status = static_cast<int>(CUDA_ERROR_INVALID_PTX),
                    .file = unit.file,
                    .line = position.line,
                    .column = position.column});
}

ptx::Module read_unit(std::string_view text, std::string_view file) {
  ptx::Module unit = parse_unit(text, file);
  // A build for a GPU also moves to sm_90a if the code needs that.
  if (unit.target == "sm_90" && unit.version >= ptx::version_needed("sm_90a")) unit.target += 'a';
  ptx::verify_leniently(unit);
  return unit;
}

Linked::Linked(std::vector<ptx::Module> units) : units_(with_grid_sync(std::move(units))) {
  for (const ptx::Module& unit : units_) {
    for (const ptx::Function& function : unit.functions) add_symbol(functions_, {&unit, &function});
    for (const ptx::Variable& variable : unit.variables) add_symbol(variables_, {&unit, &variable});
  }
  std::unordered_set<const ptx::Function*> known;
  for (const ptx::Module& unit : units_) find_indirect_callees(unit, known);
}

FunctionSymbol Linked::resolve(const ptx::Module& unit, const ptx::Function& function) const {
  FunctionSymbol symbol{&unit, &function};
  if (function.linkage != ptx::Linkage::local || strength_of(function) == Strength::declared) {
    if (const auto found = functions_.find(function.name); found != functions_.end()) {
      symbol = found->second;
    }
  }
  if (symbol->alias_of != ptx::no_index) symbol.entity = &symbol.unit->functions[symbol->alias_of];
  return symbol;
}

VariableSymbol Linked::resolve(const ptx::Module& unit, const ptx::Variable& variable) const {
  if (variable.linkage == ptx::Linkage::local) return {&unit, &variable};
  const auto found = variables_.find(variable.name);
  return found == variables_.end() ? VariableSymbol{&unit, &variable} : found->second;
}

Reach Linked::reach_of(FunctionSymbol kernel) const {
  Reach reach{.entities = {kernel.entity}};
  std::vector<std::pair<const ptx::Module*, std::vector<ptx::Reference>>> pending;
  pending.emplace_back(kernel.unit, references_of(*kernel));
  while (!pending.empty()) {
    const auto [unit, references] = std::move(pending.back());
    pending.pop_back();
    for (const auto& [target, line] : references) {
      if (target.kind == ptx::Operand::Kind::function) {
        const FunctionSymbol function = resolve(*unit, unit->functions[target.index]);
        if (!reach.entities.insert(function.entity).second) continue;
        if (function->is_kernel) {
          reach.kernels.push_back(function);
        } else {
          pending.emplace_back(function.unit, references_of(*function));
        }
      } else if (const VariableSymbol variable = resolve(*unit, unit->variables[target.index]);
                 reach.entities.insert(variable.entity).second) {
        reach.variables.push_back(variable);
        pending.emplace_back(variable.unit, references_of(*variable));
      }
    }
  }
  return reach;
}

void Linked::find_indirect_callees(const ptx::Module& unit,
                                   std::unordered_set<const ptx::Function*>& known) {
  const auto note = [&](const ptx::Operand& operand) {
    if (operand.kind != ptx::Operand::Kind::function) return;
    const FunctionSymbol callee = resolve(unit, unit.functions[operand.index]);
    if (!callee->is_kernel && known.insert(callee.entity).second)
      indirect_callees_.push_back(callee);
  };
  const auto note_initializers = [&](const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& variable : variables) {
      for (const ptx::Relocation& relocation : variable.relocations) note(relocation.target);
    }
  };

  note_initializers(unit.variables);
  for (const ptx::Function& function : unit.functions) {
    note_initializers(function.variables);
    for (const ptx::Instruction& instruction : function.instructions) {
      if (instruction.opcode == ptx::Opcode::call) continue;
      for (const ptx::Operand& operand : function.operands_of(instruction)) note(operand);
    }
  }
}

const char* SymbolTable::keep(std::string text) const {
  const std::lock_guard lock(texts_mutex_);
  return texts_.insert(std::move(text)).first->c_str();
}

Address SymbolTable::address_of(VariableSymbol variable) const {
  const auto found = addresses_.find(variable.entity);
  if (found != addresses_.end()) return found->second;
  if (variable->defect) std::rethrow_exception(variable->defect);
  refuse_ptx(*variable.unit, variable->position,
             demangle(variable->name) + (variable->linkage == ptx::Linkage::external
                                             ? " is used, but defined nowhere"
                                             : " has no address on the CPU device"));
}

}  // namespace cukiln::cpu
