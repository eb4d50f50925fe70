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

/// What became of a name that the compiler was asked for: its symbol, or why there is none.
struct Instance {
  std::string expression;
  std::string symbol;
  std::string problem;
};

/// One translation unit's device code, in each form that is at hand.
struct Unit {
  std::string name;

  std::string ptx;
  Architecture ptx_architecture;  ///< Without PTX, that of the LTO IR if its fatbin says.
  bool is_ptx_input = false;      ///< `name` is the PTX itself, and not what it was made from.
  std::string cubin;
  Architecture cubin_architecture;
  bool is_cubin_finished = false;  ///< It can be loaded, but not linked again.
  std::string lto_ir;              ///< Bare, or within its fatbin.

  std::vector<Symbol> symbols;
  std::vector<Signature> kernels;
  std::vector<Instance> instances;
  std::vector<std::string> templates;  ///< The names of the source's kernel templates.
  bool is_whole_program = false;       ///< Compiled alone: what no kernel uses is gone.

  std::string info_log;
  std::string error_log;
  Hash identity;  ///< Of the code.

  /// Whether its symbols are unknown, as those of LTO IR alone are.
  bool is_opaque() const { return ptx.empty() && cubin.empty(); }
  /// What a message calls its PTX, before the number of a line: `a.ptx`, or `a.cu (as PTX)`.
  std::string ptx_name() const { return is_ptx_input ? name : name + " (as PTX)"; }
};

using SharedUnit = std::shared_ptr<const Unit>;

/// Gives `unit` its identity and makes it immutable.
SharedUnit seal(Unit unit);

/// Sets a unit's PTX from decoded text, and with it the unit's symbols and kernels.
void set_ptx(Unit& unit, std::string text);

/// Sets a unit's machine code, after checking it. It gives the unit's symbols and kernels if there
/// is no PTX, and else adds only the kernels' register and shared-memory use.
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
