#pragma once

#include <cstdint>
#include <string_view>

#include "ptx/source.hpp"

namespace cukiln::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    end,
    name,    ///< `add`, `%r1`, `$L__BB0_2`, `_`
    dotted,  ///< `.reg`, `.f32`, `.L2::128B`; also all from `.source_begin` to `.source_end`.
    number,  ///< Anything that starts like a number; validated when it is evaluated.
    string,  ///< With its quotes.
    symbol,  ///< An operator, or any other character.
  };

  Kind kind = Kind::end;
  std::string_view text;
  Position position;

  /// A dotted word without its dot.
  std::string_view word() const { return text.substr(1); }
};

/// Tokenises PTX text, with one token of look-ahead. A copy of a lexer advances independently.
class Lexer {
 public:
  explicit Lexer(Source source);

  const Source& source() const { return source_; }
  const Token& peek() const { return next_; }
  bool at(std::string_view text) const { return next_.text == text; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }

  Token take();
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` describes the token, for the message if it is missing.
  Token expect(Token::Kind kind, std::string_view what);

  /// Takes one token or, at an opening bracket, everything through the matching bracket.
  void skip_balanced();
  /// The text from the start of `first` to the end of the last token taken.
  std::string_view text_since(const Token& first) const;

  [[noreturn]] void fail(const Token& token, std::string_view message) const;
  /// Fails at the next token, with "expected `what`, but found …".
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  char char_at(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  Position position() const;
  void skip_blanks();
  void skip_through(std::string_view closer, std::string_view otherwise);
  bool at_line_marker() const;
  std::size_t end_of_word(std::size_t from) const;
  std::size_t end_of_decimal(std::size_t from) const;
  Token::Kind scan_token();
  void scan();

  Source source_;
  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t line_start_ = 0;
  std::size_t taken_end_ = 0;
  int line_ = 1;
  Token next_;
};

}  // namespace cukiln::ptx
