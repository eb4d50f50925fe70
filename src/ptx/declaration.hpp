#pragma once

// The parser for declarations, shared by `read_interface` and the full parser.

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace cukiln::ptx {

/// Reads declarations up to their initialiser or body, and resolves no names.
class DeclarationReader {
 public:
  /// What to do with an attribute or a type that a newer PTX may have added.
  enum class Unknown {
    refuse,
    tolerate,
    note,  ///< Tolerate it, and keep the error for `take_defect`.
  };

  DeclarationReader(Lexer& lexer, Unknown unknown) : lexer_(lexer), unknown_(unknown) {}

  /// `.version`, `.target` and `.address_size`, into a module that is otherwise empty.
  Module read_header();
  Linkage read_linkage();

  bool at_variable() const;
  /// All that comes before the names: `.global .align 16 .v4 .f32`.
  Variable read_specifiers();
  /// One name with its `<count>` or dimensions, and the `specifiers` that came before.
  Variable read_declarator(const Variable& specifiers);
  /// Fails if the variable's size in bytes is beyond any device.
  void check_size(const Variable& variable) const;

  bool at_function() const { return lexer_.at(".entry") || lexer_.at(".func"); }
  /// From `.entry` or `.func` up to the body or the semicolon.
  Function read_signature();
  /// What follows `.callprototype`, up to the semicolon.
  Prototype read_prototype();

  /// A directive with a list of plain values, such as `.maxnreg 32` or `.pragma "nounroll";`.
  std::string read_directive();
  /// Skips an unknown module-level directive, the rest of its line, and any block that follows.
  void skip_directive();

  bool notes_defects() const { return unknown_ == Unknown::note; }
  /// Saves the exception being handled for `take_defect`, unless one is already saved.
  void note_defect();
  std::exception_ptr take_defect() { return std::exchange(defect_, {}); }

 private:
  int read_version();
  std::uint32_t read_alignment();
  std::string read_attributes(bool* is_managed);
  bool read_type(Variable& variable);
  void read_pointer(Variable::Pointer& pointer);
  void meet_unknown();
  void skip_unknown(std::string_view expected);
  std::vector<Variable> read_parameters();
  std::array<unsigned, 3> read_block_shape();

  Lexer& lexer_;
  Unknown unknown_;
  std::size_t unknown_count_ = 0;
  std::exception_ptr defect_;
};

/// The linkage of a name that is declared as `first`, and again as `second`.
Linkage merged_linkage(Linkage first, Linkage second);

}  // namespace cukiln::ptx
