#include "ptx/interface.hpp"

#include <unordered_map>

#include "ptx/declaration.hpp"

namespace cukiln::ptx {
namespace {

Interface::Linkage interface_linkage(Linkage linkage) {
  switch (linkage) {
    case Linkage::visible: return Interface::Linkage::visible;
    case Linkage::weak:
    case Linkage::common: return Interface::Linkage::weak;
    case Linkage::external: return Interface::Linkage::external;
    default: return Interface::Linkage::local;
  }
}

Interface::Variable::Space interface_space(Space space) {
  switch (space) {
    case Space::global: return Interface::Variable::Space::global;
    case Space::constant: return Interface::Variable::Space::constant;
    case Space::shared: return Interface::Variable::Space::shared;
    default: return Interface::Variable::Space::other;
  }
}

Interface::Parameter interface_parameter(const Variable& parameter) {
  return {.name = parameter.name,
          .type = std::string(name(parameter.type)),
          .size = parameter.size(),
          .alignment = parameter.alignment(),
          .is_array = !parameter.dimensions.empty() || parameter.vector_size > 1,
          .is_pointer = parameter.pointer.is_present};
}

class InterfaceReader {
 public:
  explicit InterfaceReader(Source source) : lexer_(source) {}

  Interface read() {
    const Module header = declarations_.read_header();
    interface_.version = header.version;
    interface_.target = header.target;
    while (!lexer_.at(Token::Kind::end)) {
      const Linkage linkage = declarations_.read_linkage();
      if (declarations_.at_function()) {
        read_function(linkage);
      } else if (declarations_.at_variable()) {
        read_variables(linkage);
      } else if (lexer_.accept(".alias")) {
        read_alias();
      } else if (!lexer_.accept(";")) {
        declarations_.skip_directive();
      }
    }
    return std::move(interface_);
  }

 private:
  struct Entry {
    bool is_function = false;
    std::size_t index = 0;
    Linkage linkage = Linkage::external;
  };

  /// A transparent hash, for looking up a string_view without copying it.
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
  };

  /// Finds or adds the item of `list` with this name, and merges `linkage` into it.
  template <class Item>
  Item& declare(std::vector<Item>& list, const std::string& name, Position at, Linkage linkage) {
    constexpr bool is_function = std::is_same_v<Item, Interface::Function>;
    const auto [place, is_new] = entries_.try_emplace(name, Entry{is_function, list.size()});
    Entry& entry = place->second;
    if (entry.is_function != is_function) {
      lexer_.source().fail(at, in_quotes(name) + " is both a function and a variable");
    }
    if (is_new) list.push_back({.name = name, .line = at.line});
    has_percent_names_ |= name.starts_with('%');
    entry.linkage = merged_linkage(entry.linkage, linkage);
    list[entry.index].linkage = interface_linkage(entry.linkage);
    return list[entry.index];
  }

  void read_function(Linkage linkage) {
    const Function signature = declarations_.read_signature();
    auto& function = declare(interface_.functions, signature.name, signature.position, linkage);
    const bool has_body = lexer_.at("{");
    if (has_body || !function.is_defined) {
      function.is_kernel = signature.is_kernel;
      function.required_block = signature.required_block;
      function.max_block = signature.max_block;
      function.grid_cluster = signature.grid_cluster;
      function.parameters.clear();
      for (const Variable& parameter : signature.parameters()) {
        function.parameters.push_back(interface_parameter(parameter));
      }
    }
    if (!has_body) return;
    function.is_defined = true;
    function.line = signature.position.line;
    scan_braces();
  }

  void read_variables(Linkage linkage) {
    const Variable specifiers = declarations_.read_specifiers();
    do {
      Variable declared = declarations_.read_declarator(specifiers);
      const std::uint64_t items = lexer_.accept("=") ? scan_initializer() : 0;
      if (!declared.dimensions.empty() && declared.dimensions[0] == 0) {
        declared.dimensions[0] = items;
        declarations_.check_size(declared);
      }
      auto& variable = declare(interface_.variables, declared.name, declared.position, linkage);
      variable.space = interface_space(declared.space);
      variable.size = std::max<std::size_t>(variable.size, declared.size());
      if (linkage != Linkage::external) variable.line = declared.position.line;
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void read_alias() {
    const auto alias = entries_.find(lexer_.expect(Token::Kind::name, "a function's name").text);
    if (alias != entries_.end() && alias->second.is_function) {
      interface_.functions[alias->second.index].is_defined = true;
    }
    lexer_.expect(",");
    note_reference(lexer_.expect(Token::Kind::name, "a function's name").text);
  }

  /// Skips an initialiser, and returns the number of items in its outermost braces.
  std::uint64_t scan_initializer() {
    if (lexer_.at("{")) return scan_braces();
    while (!lexer_.at(",") && !lexer_.at(";") && !lexer_.at(Token::Kind::end)) {
      note_reference(lexer_.take().text);
    }
    return 1;
  }

  /// Skips a body or a list, recording the names that it references. Returns a list's item count.
  std::uint64_t scan_braces() {
    const Token open = lexer_.take();
    std::uint64_t items = lexer_.at("}") ? 0 : 1;
    for (int depth = 1; depth > 0;) {
      const Token token = lexer_.take();
      if (token.kind == Token::Kind::name) {
        // A name followed by a `.suffix` is an opcode, even if a symbol has the same spelling.
        if (!lexer_.at(Token::Kind::dotted)) note_reference(token.text);
      } else if (token.kind == Token::Kind::symbol) {
        depth += (token.text[0] == '{') - (token.text[0] == '}');
        items += depth == 1 && token.text[0] == ',';
      } else if (token.kind == Token::Kind::end) {
        lexer_.fail(open, "the text ends before this '{' is closed");
      }
    }
    return items;
  }

  void note_reference(std::string_view name) {
    if (name.starts_with('%') && !has_percent_names_) return;  // Most names are registers.
    const auto found = entries_.find(name);
    if (found == entries_.end()) return;
    const Entry& entry = found->second;
    (entry.is_function ? interface_.functions[entry.index].is_referenced
                       : interface_.variables[entry.index].is_referenced) = true;
  }

  Lexer lexer_;
  DeclarationReader declarations_{lexer_, DeclarationReader::Unknown::tolerate};
  Interface interface_;
  std::unordered_map<std::string, Entry, NameHash, std::equal_to<>> entries_;
  bool has_percent_names_ = false;
};

}  // namespace

Interface read_interface(std::string_view text, std::string_view file) {
  return InterfaceReader({text, file}).read();
}

}  // namespace cukiln::ptx
