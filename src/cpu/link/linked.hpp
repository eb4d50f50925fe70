#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cpu/hardware.hpp"
#include "ptx/module.hpp"

namespace cukiln::cpu {

/// Throws the BuildError `file:line:column: message`.
[[noreturn]] void refuse_ptx(const ptx::Module& unit, ptx::Position position,
                             std::string_view message);

/// Parses and verifies. Throws BuildError only for what is wrong with the unit as a whole.
ptx::Module read_unit(std::string_view text, std::string_view file);

/// A function or a variable, with the unit in whose lists its operands are found.
template <class T>
struct Symbol {
  const ptx::Module* unit = nullptr;
  const T* entity = nullptr;

  const T* operator->() const { return entity; }
  const T& operator*() const { return *entity; }
};

using FunctionSymbol = Symbol<ptx::Function>;
using VariableSymbol = Symbol<ptx::Variable>;

/// What a kernel names, itself or through the device functions and variables that it names.
struct Reach {
  std::unordered_set<const void*> entities;  ///< All those functions and variables.
  std::vector<VariableSymbol> variables;
  std::vector<FunctionSymbol> kernels;  ///< Those that it may launch.
};

/// PTX units with their names resolved. It belongs to no context.
class Linked {
 public:
  /// Throws BuildError if a name is defined twice.
  explicit Linked(std::vector<ptx::Module> units);
  Linked(const Linked&) = delete;
  Linked& operator=(const Linked&) = delete;

  const std::vector<ptx::Module>& units() const { return units_; }

  /// The definition that a unit's declaration stands for, or if there is none, a declaration.
  FunctionSymbol resolve(const ptx::Module& unit, const ptx::Function& function) const;
  VariableSymbol resolve(const ptx::Module& unit, const ptx::Variable& variable) const;

  /// Those that an indirect call may reach: the functions whose addresses are taken.
  const std::vector<FunctionSymbol>& indirect_callees() const { return indirect_callees_; }

  Reach reach_of(FunctionSymbol kernel) const;

 private:
  void find_indirect_callees(const ptx::Module& unit,
                             std::unordered_set<const ptx::Function*>& known);

  std::vector<ptx::Module> units_;
  std::unordered_map<std::string_view, FunctionSymbol> functions_;
  std::unordered_map<std::string_view, VariableSymbol> variables_;
  std::vector<FunctionSymbol> indirect_callees_;
};

/// Linked code whose symbols have addresses: what the decoder needs of a module.
class SymbolTable {
 public:
  explicit SymbolTable(std::shared_ptr<const Linked> linked) : linked_(std::move(linked)) {}

  const Linked& linked() const { return *linked_; }
  /// That of a global or constant variable, in its own state space. Throws BuildError if it has
  /// none.
  Address address_of(VariableSymbol variable) const;
  Address address_of(FunctionSymbol function) const { return addresses_.at(function.entity); }
  /// A copy of `text` that lives as long as this table.
  const char* keep(std::string text) const;

 protected:
  std::shared_ptr<const Linked> linked_;
  std::unordered_map<const void*, Address> addresses_;  // Of variables and functions.

 private:
  mutable std::mutex texts_mutex_;
  mutable std::unordered_set<std::string> texts_;
};

}  // namespace cukiln::cpu
