#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln::jit {

/// Splits C++ into tokens, without preprocessing it. A token is a view of the text.
class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text) : text_(text) {}

  /// The next token: a word, a number, a literal, `\n`, `::`, `##`, `<<<`, or one other character.
  /// Empty at the end.
  std::string_view next();

  /// Like `next`, but returns `<a/b.h>` or `"a\b.h"` as one token.
  std::string_view next_header_name();

 private:
  void skip_blanks();
  void skip_quoted();
  void skip_word();

  std::string_view text_;
  std::size_t position_ = 0;
};

using Tokens = std::vector<std::string_view>;

/// A preprocessor line.
struct Directive {
  std::string_view name;          ///< `include`, `define`, `if`…
  Tokens tokens;                  ///< The rest of the line.
  std::string_view text;          ///< From the `#` to the end of the last token.
  bool is_unconditional = false;  ///< Outside all braces, and all `#if`s but the include guard.
};

/// A kernel that a source seems to define.
struct KernelDefinition {
  std::string scope;  ///< `a::b`, or empty.
  std::string name;
  bool is_template = false;
  bool is_extern_c = false;
  bool is_conditional = false;
  bool is_in_unnamed_namespace = false;

  std::string qualified_name() const { return scope.empty() ? name : scope + "::" + name; }
};

/// The directives and kernels of a source, in all `#if` branches. Holds views of the text.
struct Scan {
  std::vector<Directive> directives;
  std::vector<KernelDefinition> kernels;
  bool has_main = false;
  bool has_launch = false;          ///< `<<<`
  bool has_plain_function = false;  ///< A function with no execution space, outside all `#if`s.
};

Scan scan_source(std::string_view text);

/// The name that a line `#define NAME…` defines; empty for any other line.
std::string_view macro_defined_by(std::string_view line);

/// The name that a line `typedef … name;` defines; empty for any other line.
std::string_view type_defined_by(std::string_view line);

/// Pending replacements in a text, each identified by a string_view into that text.
class Edits {
 public:
  void replace(std::string_view part, std::string replacement) {
    edits_[part.data()] = {part.size(), std::move(replacement)};
  }
  bool empty() const { return edits_.empty(); }
  std::string applied_to(std::string_view text) const;

 private:
  std::map<const char*, std::pair<std::size_t, std::string>> edits_;  // Start: length, new text.
};

}  // namespace cukiln::jit
