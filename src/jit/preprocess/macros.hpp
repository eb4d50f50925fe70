#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "jit/preprocess/scanner.hpp"

namespace cukiln::jit {

/// Every definition that each macro has in any branch of any file. It tells which headers an
/// `#include MACRO` may name, without evaluating a single `#if`.
class MacroTable {
 public:
  /// Adds the tokens after a `#define`. It keeps views of them.
  void define(const Tokens& tokens);

  /// Each `"name"` and `<name>` that `operand` may expand to; nothing if there are too many.
  std::optional<std::set<std::string>> header_names(const Tokens& operand) const;

 private:
  using Spellings = std::vector<std::string>;

  struct Definition {
    std::optional<Tokens> parameters;
    Tokens body;
    bool operator==(const Definition&) const = default;
  };

  class Expansion;

  std::map<std::string_view, std::vector<Definition>, std::less<>> definitions_;
};

}  // namespace cukiln::jit
