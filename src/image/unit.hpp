#pragma once

#include <cukiln/input.hpp>
#include <cukiln/signature.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "image/architecture.hpp"
#include "support/hash.hpp"

namespace cukiln::image {

// The values of these enums are stored in saved images.
struct Symbol {
  enum class Role : std::uint8_t { kernel, function, variable };
  enum class Binding : std::uint8_t { local, strong, weak, undefined };

  std::string name;
  Role role = Role::function;
  Binding binding = Binding::local;
};

/// A template instance requested from the compiler: its symbol, or why there is none.
struct Instance {
  std::string expression;
  std::string symbol;
  std::string problem;
};

/// One translation unit's device code, in each available form (PTX, cubin, LTO IR).
struct Unit {
  std::string name;

  std::string ptx;
  Architecture ptx_architecture;  ///< Without PTX: the LTO IR's, if its fatbin gives one.
  bool is_ptx_input = false;      ///< `name` names the PTX itself, not its source.
  std::string cubin;
  Architecture cubin_architecture;
  bool is_cubin_finished = false;  ///< Fully linked: loadable, but not linkable again.
  std::string lto_ir;              ///< Bare, or within its fatbin.

  std::vector<Symbol> symbols;
  std::vector<Signature> kernels;
  std::vector<Instance> instances;
  std::vector<std::string> templates;  ///< The names of the source's kernel templates.
  bool is_whole_program = false;       ///< Not relocatable: unused code was removed.

  std::string info_log;
  std::string error_log;
  Hash identity;  ///< Hash of the name and the code.

  /// Whether the symbols are unknown, because the unit has only LTO IR.
  bool is_opaque() const { return ptx.empty() && cubin.empty(); }
  /// The file name for messages about lines of the PTX: `a.ptx`, or `a.cu (as PTX)`.
  std::string ptx_name() const { return is_ptx_input ? name : name + " (as PTX)"; }
};

using SharedUnit = std::shared_ptr<const Unit>;

/// Computes `unit.identity` and makes the unit immutable.
SharedUnit seal(Unit unit);

/// Sets a unit's PTX from decoded text, and with it the unit's symbols and kernels.
void set_ptx(Unit& unit, std::string text);

/// Validates and sets a unit's cubin. If the unit has no PTX, the cubin supplies its symbols and
/// kernels; otherwise it only adds the kernels' resource use (see `copy_resources`).
void set_cubin(Unit& unit, std::string bytes);

/// Copies register use, shared memory and cluster size to `to`'s kernels, matched by symbol.
void copy_resources(const std::vector<Signature>& from, std::vector<Signature>& to);

SharedUnit without_cubin(Unit unit);

/// Whether `target` can use a cubin, PTX or LTO IR that was made for `architecture`.
bool suits(InputKind form, Architecture architecture, const Target& target);

/// Drops the forms of `unit` that `target` cannot use. Throws BuildError if none is left.
SharedUnit fit(const SharedUnit& unit, const Target& target);

/// The error for code that has only `offered` forms, none of which suits `target`.
[[noreturn]] void throw_no_code_for(const std::string& name, const Target& target,
                                    const std::vector<std::string>& offered);

}  // namespace cukiln::image
