#include <cukiln/error.hpp>

#include <bit>
#include <utility>

#include "ptx/constant.hpp"
#include "ptx/parser.hpp"
#include "support/format.hpp"

namespace cukiln::ptx {
namespace {

/// Reads what follows the `=` of a variable into its bytes and relocations.
class InitializerParser {
 public:
  InitializerParser(Parser& parser, const Function* function, Variable& variable)
      : parser_(parser), lexer_(parser.lexer), function_(function), variable_(variable) {}

  void parse() {
    const Token first = lexer_.peek();
    if (variable_.linkage == Linkage::external) fail(first, "is .extern, so it takes no value");
    if (variable_.space != Space::global && variable_.space != Space::constant) {
      fail(first, "takes no value: only .global and .const variables do");
    }
    if (is_opaque(variable_.type)) {
      lexer_.skip_balanced();
      variable_.opaque_fields = lexer_.text_since(first);
      return;
    }
    if (is_float(variable_.type) &&
        traits(variable_.type).bits / traits(variable_.type).packed == 16) {
      fail(first, "takes no value: declare it with a type of bits, such as .b16");
    }
    parse_level(0);
    parser_.declarations.check_size(variable_);
  }

 private:
  /// Like ptxas, packs the values one after another: a short row is not padded.
  void parse_level(std::size_t level) {
    auto& dimensions = variable_.dimensions;
    if (level == dimensions.size()) return parse_element();
    const Token open = lexer_.peek();
    lexer_.expect("{");
    std::uint64_t count = 0;
    if (!lexer_.at("}")) {
      do {
        if (count++ == dimensions[level] && dimensions[level] != 0) {
          fail(lexer_.peek(), "has fewer elements than its initialiser");
        }
        parse_level(level + 1);
      } while (lexer_.accept(","));
    }
    lexer_.expect("}");
    if (dimensions[level] == 0) dimensions[level] = count;
    if (dimensions[level] == 0) fail(open, "has no elements");
  }

  void parse_element() {
    if (variable_.vector_size == 1) return parse_scalar();
    for (unsigned i = 0; i < variable_.vector_size; ++i) {
      lexer_.expect(i == 0 ? "{" : ",");
      parse_scalar();
    }
    lexer_.expect("}");
  }

  void parse_scalar() {
    const Token first = lexer_.peek();
    if (at_symbol()) return parse_address(-1);
    const Operand literal = read_constant(lexer_);
    if (literal.kind == Operand::Kind::integer && lexer_.at("(")) {
      return parse_masked(first, static_cast<std::uint64_t>(literal.value));
    }
    const bool is_whole = literal.kind == Operand::Kind::integer;
    if (is_whole ? is_float(variable_.type) : is_integer(variable_.type)) {
      fail(first, formatted("is .{}, which this value is not", name(variable_.type)));
    }
    append(literal_bits(literal, variable_.type));
  }

  bool at_symbol() const { return lexer_.at(Token::Kind::name) && !at_constant(lexer_); }

  /// `0xFF00(x)`: one byte of an address or of an integer.
  void parse_masked(const Token& first, std::uint64_t mask) {
    const int byte = std::countr_zero(mask) / 8;
    if (mask == 0 || mask != std::uint64_t{0xFF} << (8 * byte)) {
      lexer_.fail(first, "a mask must select one whole byte, as 0xFF00 does");
    }
    lexer_.expect("(");
    if (at_symbol()) {
      parse_address(byte);
    } else {
      append((static_cast<std::uint64_t>(read_integer(lexer_)) & mask) >> (8 * byte));
    }
    lexer_.expect(")");
  }

  void parse_address(int byte) {
    Token name = lexer_.take();
    const bool is_generic = name.text == "generic" && lexer_.accept("(");
    if (is_generic) {
      name = lexer_.expect(Token::Kind::name, "a variable's name");
      lexer_.expect(")");
    }
    const std::size_t size = byte_size(variable_.type);
    if (is_float(variable_.type) || (byte < 0 && size != 4 && size != 8)) {
      fail(name, "cannot hold an address, which needs .u32 or .u64");
    }
    Operand target = find_target(name);
    if (lexer_.accept("+")) target.value = read_integer(lexer_);
    variable_.relocations.push_back({variable_.initial_bytes.size(), target, is_generic, byte});
    append(0);
  }

  Operand find_target(const Token& name) const {
    const auto meaning = parser_.names.find(name.text);
    if (!meaning) lexer_.fail(name, formatted("{} is not declared", in_quotes(name.text)));
    const Space space =
        meaning->kind == Operand::Kind::global     ? parser_.module.variables[meaning->index].space
        : meaning->kind == Operand::Kind::variable ? function_->variables[meaning->index].space
        : meaning->kind == Operand::Kind::function ? Space::global
                                                   : Space::generic;
    if (space != Space::global && space != Space::constant) {
      lexer_.fail(name, formatted("{} is no function, .global or .const variable, so its address "
                                  "cannot be an initial value",
                                  in_quotes(name.text)));
    }
    return {.kind = meaning->kind, .index = meaning->index};
  }

  void append(std::uint64_t bits) {
    for (std::size_t i = 0; i < byte_size(variable_.type); ++i, bits >>= 8) {
      variable_.initial_bytes.push_back(static_cast<std::uint8_t>(bits));
    }
  }

  [[noreturn]] void fail(const Token& token, std::string_view problem) const {
    lexer_.fail(token, formatted("{} {}", in_quotes(variable_.name), problem));
  }

  Parser& parser_;
  Lexer& lexer_;
  const Function* function_;
  Variable& variable_;
};

void parse_initializer(Parser& parser, const Function* function, Variable& variable) {
  Lexer& lexer = parser.lexer;
  const Lexer start = lexer;
  try {
    InitializerParser(parser, function, variable).parse();
  } catch (const BuildError&) {
    if (function != nullptr || !parser.declarations.notes_defects()) throw;
    parser.declarations.note_defect();
    lexer = start;
    do {
      lexer.skip_balanced();
    } while (!lexer.at(",") && !lexer.at(";"));
    variable.initial_bytes.clear();
    variable.relocations.clear();
    variable.opaque_fields = lexer.text_since(start.peek());
  }
}

void add_to_function(Parser& parser, Function& function, Variable variable) {
  const auto index = static_cast<Index>(function.variables.size());
  parser.names.define(variable.name, variable.position, {Operand::Kind::variable, index},
                      variable.count);
  if (!function.instructions.empty()) {
    const Operand declared{.kind = Operand::Kind::variable, .index = index};
    function.append({.opcode = Opcode::declare, .position = variable.position}, {&declared, 1});
  }
  function.variables.push_back(std::move(variable));
}

void add_to_module(Parser& parser, Variable variable) {
  auto& variables = parser.module.variables;
  const auto meaning = parser.names.find(variable.name);
  Variable* const earlier =
      meaning && meaning->kind == Operand::Kind::global ? &variables[meaning->index] : nullptr;
  if (earlier == nullptr ||
      (earlier->linkage != Linkage::external && variable.linkage != Linkage::external)) {
    parser.names.define(variable.name, variable.position,
                        {Operand::Kind::global, static_cast<Index>(variables.size())},
                        variable.count);
    variables.push_back(std::move(variable));
    return;
  }
  if (earlier->space != variable.space ||
      (earlier->size() != variable.size() && earlier->size() != 0 && variable.size() != 0)) {
    parser.lexer.source().fail(variable.position,
                               formatted("{} differs from its declaration on line {}",
                                         in_quotes(variable.name), earlier->position.line));
  }
  if (variable.linkage != Linkage::external) *earlier = std::move(variable);
}

}  // namespace

void parse_variables(Parser& parser, Linkage linkage, Function* function) {
  const auto add = [&](Variable variable) {
    if (function == nullptr) return add_to_module(parser, std::move(variable));
    add_to_function(parser, *function, std::move(variable));
  };
  Variable specifiers = parser.declarations.read_specifiers();
  specifiers.linkage = linkage;
  if (function == nullptr) specifiers.defect = parser.declarations.take_defect();
  do {
    Variable variable = parser.declarations.read_declarator(specifiers);
    if (variable.count == 0 && parser.lexer.accept("=")) {
      parse_initializer(parser, function, variable);
    }
    if (function == nullptr) {
      if (auto defect = parser.declarations.take_defect()) variable.defect = std::move(defect);
    }
    if (function == nullptr && variable.space == Space::reg) {
      parser.lexer.source().fail(variable.position, "registers are declared inside a function");
    }
    if (variable.count == 0 || variable.space == Space::reg) {
      add(std::move(variable));
      continue;
    }
    // For variables other than registers, `x<2>` is rare, and is expanded to `x0` and `x1`.
    const std::uint32_t count = std::exchange(variable.count, 0);
    for (std::string& name : parser.names.numbered(variable.name, count, variable.position)) {
      variable.name = std::move(name);
      add(variable);
    }
  } while (parser.lexer.accept(","));
  parser.lexer.expect(";");
}

}  // namespace cukiln::ptx
