#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace cukiln::ptx {

/// The parser's symbol table, with nested scopes.
class Names {
 public:
  /// `%r5` of `%r<8>` is `{Kind::variable, its declaration, 5}`.
  struct Meaning {
    Operand::Kind kind{};
    Index index = 0;
    std::uint32_t number = 0;
  };

  /// Starts in the module's scope.
  explicit Names(Source source) : source_(source), numbered_budget_(source.text.size() + 65536) {}

  void open_scope(Position position);
  void close_scope() { scopes_.pop_back(); }

  /// Fails if the innermost scope has the name already. With a `count`, defines `name0` onwards.
  void define(std::string_view name, Position position, Meaning meaning, std::uint32_t count = 0);
  std::optional<Meaning> find(std::string_view name) const;
  std::optional<Meaning> find_in_innermost(std::string_view name) const;

  /// Expands `L<2>` to `L0` and `L1`. A budget keeps a short text from using unbounded memory.
  std::vector<std::string> numbered(std::string_view stem, std::uint32_t count, Position position);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
  };
  using Map = std::unordered_map<std::string, Meaning, Hash, std::equal_to<>>;

  struct Scope {
    Map single;
    Map families;  // By stem; `number` is their count.

    std::optional<Meaning> find(std::string_view name) const;
  };

  Source source_;
  std::vector<Scope> scopes_{1};
  std::size_t numbered_budget_;
};

}  // namespace cukiln::ptx
