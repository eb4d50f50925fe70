#include "ptx/parse.hpp"

#include "ptx/constant.hpp"
#include "ptx/parser.hpp"
#include "support/format.hpp"

namespace cukiln::ptx {
namespace {

bool is_same_signature(const Function& a, const Function& b) {
  const auto is_same = [](const Variable& x, const Variable& y) {
    return x.space == y.space && x.size() == y.size() && x.vector_size == y.vector_size;
  };
  return a.is_kernel == b.is_kernel && std::ranges::equal(a.results(), b.results(), is_same) &&
         std::ranges::equal(a.parameters(), b.parameters(), is_same);
}

/// The module's entry for a function with this signature, made if it is the first of its name.
Function& declare_function(Parser& parser, const Function& signature) {
  const auto fail = [&](std::string_view problem) {
    parser.lexer.source().fail(signature.position,
                               formatted("{} {}", in_quotes(signature.name), problem));
  };
  auto& functions = parser.module.functions;
  const auto meaning = parser.names.find(signature.name);
  if (!meaning || meaning->kind != Operand::Kind::function) {
    parser.names.define(signature.name, signature.position,
                        {Operand::Kind::function, static_cast<Index>(functions.size())});
    return functions.emplace_back(signature);
  }
  Function& earlier = functions[meaning->index];
  if (!is_same_signature(earlier, signature)) {
    fail(formatted("differs from its declaration on line {}", earlier.position.line));
  }
  if (parser.lexer.at("{")) {
    if (earlier.has_body || earlier.alias_of != no_index) fail("is defined twice");
    if (earlier.linkage == Linkage::external) fail("is defined here, but was declared .extern");
  }
  earlier.linkage = merged_linkage(earlier.linkage, signature.linkage);
  return earlier;
}

void parse_function(Parser& parser, Linkage linkage) {
  Function signature = parser.declarations.read_signature();
  signature.linkage = linkage;
  Function& function = declare_function(parser, signature);
  if (!parser.lexer.at("{")) {
    if (auto defect = parser.declarations.take_defect()) function.defect = std::move(defect);
    if (!parser.lexer.at(Token::Kind::dotted) && !parser.lexer.accept(";")) {
      parser.lexer.fail_expecting("'{' or ';'");
    }
    return;
  }
  if (linkage == Linkage::external) {
    parser.lexer.fail(parser.lexer.peek(), "an .extern function cannot have a body");
  }
  signature.linkage = function.linkage;
  function = std::move(signature);
  parse_body(parser, function);
  function.defect = parser.declarations.take_defect();
}

void parse_alias(Parser& parser) {
  const auto take_function = [&] {
    const Token name = parser.lexer.expect(Token::Kind::name, "a function's name");
    const auto meaning = parser.names.find(name.text);
    if (!meaning || meaning->kind != Operand::Kind::function) {
      parser.lexer.fail(name, formatted("{} is not a declared function", in_quotes(name.text)));
    }
    return meaning->index;
  };
  const Token first = parser.lexer.peek();
  Function& alias = parser.module.functions[take_function()];
  parser.lexer.expect(",");
  if (alias.has_body || alias.alias_of != no_index) {
    parser.lexer.fail(first, formatted("{} is defined twice", in_quotes(alias.name)));
  }
  alias.alias_of = take_function();
  if (!is_same_signature(alias, parser.module.functions[alias.alias_of])) {
    parser.lexer.fail(first, "an alias must have the signature of the function that it names");
  }
  parser.lexer.expect(";");
}

void parse_file(Parser& parser) {
  Lexer& lexer = parser.lexer;
  const Token first = lexer.peek();
  const auto number = static_cast<std::uint32_t>(read_number(lexer, "a file's number"));
  const std::string_view path = lexer.expect(Token::Kind::string, "a path in quotes").text;
  if (!parser.module.files.emplace(number, path.substr(1, path.size() - 2)).second) {
    lexer.fail(first, formatted("file {} is declared twice", number));
  }
  while (lexer.accept(",")) read_number(lexer, "a time stamp or a size", ~std::uint64_t{0});
}

void parse_section(Parser& parser) {
  Lexer& lexer = parser.lexer;
  const Token first = lexer.take();
  if (!lexer.at(Token::Kind::name)) {
    lexer.expect(Token::Kind::dotted, "a section's name");
  } else {
    lexer.take();
  }
  if (!lexer.at("{")) lexer.fail_expecting("'{'");
  lexer.skip_balanced();
  parser.module.sections.emplace_back(lexer.text_since(first));
}

void parse_declaration(Parser& parser) {
  const Token first = parser.lexer.peek();
  const Linkage linkage = parser.declarations.read_linkage();
  if (parser.declarations.at_function()) return parse_function(parser, linkage);
  if (parser.declarations.at_variable()) return parse_variables(parser, linkage, nullptr);
  if (parser.module.version <= newest_version) {
    parser.lexer.fail_expecting("a function or a variable");
  }
  // Skip a directive from a newer PTX. Code that uses what it declares fails on the unknown name.
  parser.declarations.skip_directive();
  parser.module.directives.emplace_back(parser.lexer.text_since(first));
}

/// Runs first, since newer syntax would otherwise fail with a confusing message.
void check_version(Lexer lexer, int version) {
  if (version / 10 <= newest_version / 10) return;
  lexer.take();
  lexer.fail(lexer.peek(),
             formatted("PTX version {} is newer than {}.x, the newest that cukiln supports",
                       version_text(version), newest_version / 10));
}

Module parse_module(Source source, DeclarationReader::Unknown unknown) {
  Parser parser(source, unknown);
  Lexer& lexer = parser.lexer;
  const Lexer start = lexer;
  parser.module = parser.declarations.read_header();
  check_version(start, parser.module.version);

  while (!lexer.at(Token::Kind::end)) {
    if (lexer.accept(".file")) {
      parse_file(parser);
    } else if (lexer.accept(".alias")) {
      parse_alias(parser);
    } else if (lexer.at(".section")) {
      parse_section(parser);
    } else if (lexer.at(".pragma")) {
      parser.module.directives.push_back(parser.declarations.read_directive());
    } else {
      parse_declaration(parser);
    }
  }
  return std::move(parser.module);
}

}  // namespace

Module parse(std::string_view text, std::string_view file) {
  return parse_module({text, file}, DeclarationReader::Unknown::refuse);
}

Module parse_leniently(std::string_view text, std::string_view file) {
  return parse_module({text, file, false}, DeclarationReader::Unknown::note);
}

}  // namespace cukiln::ptx
