#include "jit/preprocess/scanner.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace cukiln::jit {

void Tokenizer::skip_blanks() {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    if (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\f' || rest[0] == '\v') {
      ++position_;
    } else if (rest.starts_with("\\\n")) {
      position_ += 2;
    } else if (rest.starts_with("/*")) {
      position_ += std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    } else if (rest.starts_with("//")) {
      std::size_t end = rest.find('\n');
      while (end != std::string_view::npos && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
      position_ += std::min(end, rest.size());
    } else {
      return;
    }
  }
}

/// An unterminated quote ends at the end of the line, as in `#error don't`.
void Tokenizer::skip_quoted() {
  const char quote = text_[position_++];
  while (position_ < text_.size() && text_[position_] != '\n') {
    const char c = text_[position_++];
    if (c == quote) return;
    if (c == '\\' && position_ < text_.size()) ++position_;
  }
}

void Tokenizer::skip_word() {
  const std::size_t start = position_;
  const bool is_number = is_digit(text_[start]);
  while (position_ < text_.size() &&
         (is_word_character(text_[position_]) || (is_number && text_[position_] == '\''))) {
    ++position_;
  }
  const std::string_view word = text_.substr(start, position_ - start);
  const std::string_view rest = text_.substr(position_);
  const bool is_raw_prefix =
      word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  if (!is_raw_prefix || !rest.starts_with('"')) return;
  const std::string closer = ")" + std::string(between(rest.substr(0, 18), "\"", "(")) + "\"";
  const std::size_t end = rest.find(closer);
  if (end != std::string_view::npos) position_ += end + closer.size();
}

std::string_view Tokenizer::next() {
  skip_blanks();
  const std::size_t start = position_;
  const std::string_view rest = text_.substr(start);
  if (rest.empty()) return rest;
  if (is_word_character(rest[0])) {
    skip_word();
  } else if (rest[0] == '"' || rest[0] == '\'') {
    skip_quoted();
  } else {
    position_ += rest.starts_with("<<<")                            ? 3
                 : rest.starts_with("::") || rest.starts_with("##") ? 2
                                                                    : 1;
  }
  return text_.substr(start, position_ - start);
}

std::string_view Tokenizer::next_header_name() {
  skip_blanks();
  const std::string_view rest = text_.substr(position_);
  if (!rest.starts_with('<') && !rest.starts_with('"')) return next();
  const std::size_t end = rest.find_first_of(rest[0] == '<' ? ">\n" : "\"\n", 1);
  if (end == std::string_view::npos || rest[end] == '\n') return next();
  position_ += end + 1;
  return rest.substr(0, end + 1);
}

namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : tokenizer_(text) {}

  Scan run() && {
    bool starts_line = true;
    for (std::string_view token; !(token = tokenizer_.next()).empty();) {
      if (token == "#" && starts_line) {
        read_directive(token);
        continue;
      }
      starts_line = token == "\n";
      if (!starts_line) read_code(token);
    }
    return std::move(scan_);
  }

 private:
  struct Scope {
    enum class Kind { name_space, extern_c, other };
    Kind kind;
    std::string name;
  };

  void read_directive(std::string_view hash) {
    Directive directive{.name = tokenizer_.next()};
    if (directive.name == "\n") return;
    Tokens& tokens = directive.tokens;
    while (true) {
      const bool wants_header = tokens.empty()
                                    ? directive.name.starts_with("include")
                                    : tokens.size() > 1 && tokens.back() == "(" &&
                                          tokens[tokens.size() - 2].starts_with("__has_include");
      const auto token = wants_header ? tokenizer_.next_header_name() : tokenizer_.next();
      if (token.empty() || token == "\n") break;
      tokens.push_back(token);
    }
    if (directive.name == "pragma") return;
    const std::string_view last = tokens.empty() ? directive.name : tokens.back();
    directive.text = {hash.begin(), last.end()};

    if (directive.name.starts_with("if")) ++conditions_;
    if (directive.name == "endif" && conditions_ > 0) --conditions_;
    if (conditions_ == 0 || (conditions_ == 1 && directive.name.starts_with("el"))) guards_ = 0;
    if (is_include_guard(directive)) guards_ = 1;
    directive.is_unconditional = conditions_ == guards_ && scopes_.empty();
    scan_.directives.push_back(std::move(directive));
  }

  /// Whether `second` and the file's first directive are `#ifndef X` and `#define X`.
  bool is_include_guard(const Directive& second) const {
    if (scan_.directives.size() != 1 || second.name != "define" || second.tokens.empty())
      return false;
    const Directive& first = scan_.directives[0];
    return first.name == "ifndef" && first.tokens == Tokens{second.tokens[0]};
  }

  void read_code(std::string_view token) {
    if (token == "<<<") scan_.has_launch = true;
    const bool is_in_body = !scopes_.empty() && scopes_.back().kind == Scope::Kind::other;
    if (token == "{") {
      scopes_.push_back(is_in_body ? Scope{Scope::Kind::other} : open_scope());
    } else if (token == "}") {
      if (!scopes_.empty()) scopes_.pop_back();
    } else if (token != ";") {
      if (!is_in_body) statement_.push_back(token);
      return;
    }
    statement_.clear();
  }

  bool statement_has(std::string_view word) const {
    return std::ranges::count(statement_, word) != 0;
  }

  Scope open_scope() {
    if (const auto keyword = std::ranges::find(statement_, "namespace");
        keyword != statement_.end()) {
      Scope scope{Scope::Kind::name_space};
      std::for_each(keyword + 1, statement_.end(), [&](auto part) { scope.name += part; });
      return scope;
    }
    if (!statement_.empty() && statement_.back() == "\"C\"") return {Scope::Kind::extern_c};
    const std::string name = function_name();
    if (name == "main" && scopes_.empty()) scan_.has_main = true;
    scan_.has_plain_function |= !name.empty() && conditions_ == guards_ && is_plain_function();
    if (!name.empty() && statement_has("__global__")) add_kernel(name);
    return {Scope::Kind::other};
  }

  /// Whether no word that could be a macro or an attribute stands before the function's name.
  bool is_plain_function() const {
    constexpr std::array words{"inline", "constexpr", "static", "void",   "bool",
                               "int",    "unsigned",  "float",  "double", "auto"};
    const auto name = std::ranges::find(statement_, "(") - 1;
    return name > statement_.begin() && statement_.back() == ")" &&
           std::all_of(statement_.begin(), name,
                       [&](std::string_view word) { return std::ranges::count(words, word) != 0; });
  }

  /// The word before the first parenthesis that is not an attribute's or a template's.
  std::string function_name() const {
    int depth = 0;
    for (std::size_t i = 0; i + 1 < statement_.size(); ++i) {
      const std::string_view token = statement_[i];
      depth += token == "(" || token == "<" ? 1 : token == ")" || token == ">" ? -1 : 0;
      const bool is_attribute = token.starts_with("__") && token.ends_with("__");
      if (depth != 0 || statement_[i + 1] != "(" || !is_word_character(token[0]) || is_attribute ||
          token == "requires") {
        continue;
      }
      std::string name(token);
      for (; i >= 2 && statement_[i - 1] == "::"; i -= 2) {
        name = std::string(statement_[i - 2]) + "::" + name;
      }
      return name;
    }
    return {};
  }

  void add_kernel(const std::string& name) {
    KernelDefinition kernel{.name = name,
                            .is_template = statement_has("template") || statement_has("auto"),
                            .is_extern_c = statement_has("\"C\""),
                            .is_conditional = conditions_ != 0};
    for (const Scope& scope : scopes_) {
      kernel.is_extern_c |= scope.kind == Scope::Kind::extern_c;
      kernel.is_in_unnamed_namespace |= scope.kind == Scope::Kind::name_space && scope.name.empty();
      if (!scope.name.empty()) kernel.scope += (kernel.scope.empty() ? "" : "::") + scope.name;
    }
    scan_.kernels.push_back(std::move(kernel));
  }

  Tokenizer tokenizer_;
  Scan scan_;
  std::vector<Scope> scopes_;
  Tokens statement_;  // The declaration so far, outside function and class bodies.
  int conditions_ = 0;
  int guards_ = 0;
};

}  // namespace

Scan scan_source(std::string_view text) { return Scanner(text).run(); }

std::string_view macro_defined_by(std::string_view line) {
  constexpr std::string_view start = "#define ";
  if (!line.starts_with(start)) return {};
  line.remove_prefix(start.size());
  return line.substr(0, line.find_first_of(" ("));
}

std::string_view type_defined_by(std::string_view line) {
  if (!line.starts_with("typedef ") || !line.ends_with(';')) return {};
  line.remove_suffix(1);
  return line.substr(line.rfind(' ') + 1);
}

std::string Edits::applied_to(std::string_view text) const {
  std::string result;
  const char* copied = text.data();
  for (const auto& [start, edit] : edits_) {
    result.append(copied, start).append(edit.second);
    copied = start + edit.first;
  }
  return result.append(copied, text.data() + text.size());
}

}  // namespace cukiln::jit
