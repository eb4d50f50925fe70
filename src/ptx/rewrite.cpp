#include "ptx/rewrite.hpp"

#include <algorithm>

#include "ptx/declaration.hpp"

namespace cukiln::ptx {

Header read_header(std::string_view text, std::string_view file) {
  Lexer lexer({text, file});
  const Module module =
      DeclarationReader(lexer, DeclarationReader::Unknown::tolerate).read_header();
  return {module.version, module.target};
}

std::string with_header(std::string_view text, const Header& header) {
  const std::string old_target = read_header(text, {}).target;
  Lexer lexer({text, {}});
  lexer.take();
  const std::string_view version = lexer.take().text;
  while (!lexer.at(old_target)) lexer.take();
  const std::string_view target = lexer.peek().text;
  return std::string(text.begin(), version.begin())
      .append(version_text(header.version))
      .append(version.end(), target.begin())
      .append(header.target)
      .append(target.end(), text.end());
}

std::string with_names(std::string_view text, const Renaming& renaming) {
  std::string result;
  std::string_view::iterator copied = text.begin();
  for (Lexer lexer({text, {}}); !lexer.at(Token::Kind::end);) {
    const std::string_view word = lexer.take().text;
    const auto found = renaming.find(word);
    if (found == renaming.end()) continue;
    result.append(copied, word.begin()).append(found->second);
    copied = word.end();
  }
  return result.append(copied, text.end());
}

std::string with_traps(std::string_view text, std::vector<const Function*> functions) {
  const auto order = [](Position at) { return std::pair(at.line, at.column); };
  std::ranges::sort(functions, {}, [&](const Function* each) { return order(each->body_begin); });
  Lexer lexer({text, {}});
  const auto find = [&](Position position) {
    while (order(lexer.peek().position) < order(position) && !lexer.at(Token::Kind::end)) {
      lexer.take();
    }
    return lexer.peek().text.begin();
  };
  std::string result;
  std::string_view::iterator copied = text.begin();
  for (const Function* function : functions) {
    result.append(copied, find(function->body_begin)).append("{ trap; ");
    result.append(function->body_end.line - function->body_begin.line, '\n');
    copied = find(function->body_end);
  }
  return result.append(copied, text.end());
}

}  // namespace cukiln::ptx
