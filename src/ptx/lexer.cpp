#include "ptx/lexer.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "support/format.hpp"

namespace cukiln::ptx {
namespace {

constexpr bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

constexpr auto word_characters = [] {
  std::array<bool, 256> table{};
  for (char c = 'a'; c <= 'z'; ++c) table[c] = table[c - 'a' + 'A'] = true;
  for (char c = '0'; c <= '9'; ++c) table[c] = true;
  table['_'] = table['$'] = true;
  return table;
}();

constexpr bool is_word_character(char c) { return word_characters[static_cast<unsigned char>(c)]; }

constexpr bool is_two_character_operator(char first, char second) {
  if (second == '=') return first == '<' || first == '>' || first == '=' || first == '!';
  return first == second && (first == '<' || first == '>' || first == '&' || first == '|');
}

}  // namespace

Lexer::Lexer(Source source) : source_(source), text_(source.text) {
  if (text_.size() >= std::numeric_limits<int>::max()) source_.fail({}, "PTX of 2 GiB or more");
  // PTX often comes with the terminator of a C string, or with an editor's byte order mark.
  while (text_.ends_with('\0')) text_.remove_suffix(1);
  if (text_.starts_with("\xEF\xBB\xBF")) offset_ = line_start_ = 3;
  scan();
}

Token Lexer::take() {
  const Token token = next_;
  taken_end_ = offset_;
  scan();
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(in_quotes(text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return take();
}

void Lexer::skip_balanced() {
  const Token first = next_;
  int depth = 0;
  do {
    if (at(Token::Kind::end)) {
      if (depth == 0) fail_expecting("more");
      fail(first, formatted("the text ends before this {} is closed", in_quotes(first.text)));
    }
    if (at("{") || at("(") || at("[")) ++depth;
    if (at("}") || at(")") || at("]")) --depth;
    if (depth < 0) fail(next_, formatted("{} closes nothing", in_quotes(next_.text)));
    take();
  } while (depth > 0);
}

std::string_view Lexer::text_since(const Token& first) const {
  return text_.substr(0, taken_end_).substr(first.text.begin() - text_.begin());
}

void Lexer::fail(const Token& token, std::string_view message) const {
  source_.fail(token.position, message);
}

void Lexer::fail_expecting(std::string_view what) const {
  fail(next_, formatted("expected {}, but found {}", what,
                        at(Token::Kind::end) ? "the end of the text" : in_quotes(next_.text)));
}

Position Lexer::position() const { return {line_, static_cast<int>(offset_ - line_start_) + 1}; }

void Lexer::skip_blanks() {
  while (offset_ < text_.size()) {
    const char c = text_[offset_];
    if (c == '\n') {
      ++line_;
      line_start_ = ++offset_;
    } else if (c == ' ' || (c >= '\t' && c <= '\r')) {
      ++offset_;
    } else if ((c == '/' && char_at(offset_ + 1) == '/') || (c == '#' && at_line_marker())) {
      offset_ = std::min(text_.find('\n', offset_), text_.size());
    } else if (c == '/' && char_at(offset_ + 1) == '*') {
      skip_through("*/", "this comment is never closed");
    } else {
      return;
    }
  }
}

void Lexer::skip_through(std::string_view closer, std::string_view otherwise) {
  const std::size_t end = text_.find(closer, offset_ + 2);
  if (end == std::string_view::npos) source_.fail(position(), otherwise);
  for (; offset_ < end + closer.size(); ++offset_) {
    if (text_[offset_] != '\n') continue;
    ++line_;
    line_start_ = offset_ + 1;
  }
}

/// `# 12 "a.ptx"` or `#line 12`, which the C preprocessor leaves behind.
bool Lexer::at_line_marker() const {
  const std::size_t next = text_.find_first_not_of(" \t", offset_ + 1);
  return is_decimal_digit(char_at(next)) ||
         (next < text_.size() && text_.substr(next).starts_with("line"));
}

std::size_t Lexer::end_of_word(std::size_t from) const {
  while (is_word_character(char_at(from))) ++from;
  return from;
}

std::size_t Lexer::end_of_decimal(std::size_t from) const {
  const auto end_of_digits = [&](std::size_t offset) {
    while (is_decimal_digit(char_at(offset))) ++offset;
    return offset;
  };
  std::size_t end = end_of_digits(from);
  if (char_at(end) == '.') end = end_of_digits(end + 1);
  if (char_at(end) != 'e' && char_at(end) != 'E') return end;
  const std::size_t exponent = end + (char_at(end + 1) == '+' || char_at(end + 1) == '-' ? 2 : 1);
  return is_decimal_digit(char_at(exponent)) ? end_of_digits(exponent) : end;
}

Token::Kind Lexer::scan_token() {
  if (offset_ == text_.size()) return Token::Kind::end;
  const char first = text_[offset_];
  const char second = char_at(offset_ + 1);

  // `.5` is a number, but the `.2d` of `tex.2d` is a word.
  if (is_decimal_digit(first) || (first == '.' && is_decimal_digit(second) &&
                                  !is_word_character(char_at(end_of_decimal(offset_))))) {
    offset_ = end_of_word(end_of_decimal(offset_));
    return Token::Kind::number;
  }
  if (is_word_character(first) || (first == '%' && is_word_character(second))) {
    offset_ = end_of_word(offset_ + 1);
    return Token::Kind::name;
  }
  if (first == '.' && is_word_character(second)) {
    if (second == 's' && text_.substr(offset_).starts_with(".source_begin")) {
      skip_through(".source_end", "this embedded source is never closed");
      return Token::Kind::dotted;
    }
    offset_ = end_of_word(offset_ + 1);
    while (char_at(offset_) == ':' && char_at(offset_ + 1) == ':') {
      offset_ = end_of_word(offset_ + 2);
    }
    return Token::Kind::dotted;
  }
  if (first == '"') {
    const std::size_t end = text_.find_first_of("\"\n", offset_ + 1);
    if (char_at(end) != '"') source_.fail(position(), "this string is not closed on its line");
    offset_ = end + 1;
    return Token::Kind::string;
  }
  offset_ += is_two_character_operator(first, second) ? 2 : 1;
  return Token::Kind::symbol;
}

void Lexer::scan() {
  skip_blanks();
  const std::size_t start = offset_;
  next_.position = position();
  next_.kind = scan_token();
  next_.text = text_.substr(start, offset_ - start);
}

}  // namespace cukiln::ptx
