#include "ptx/constant.hpp"

#include <bit>
#include <charconv>
#include <optional>

#include "support/format.hpp"

namespace cukiln::ptx {
namespace {

/// A value in an expression: an `s64`, `u64` or `f64`, or the exact `f32` of a `0f` literal.
struct Constant {
  Type type = Type::s64;
  std::uint64_t bits = 0;

  static Constant truth(bool value) { return {Type::s64, value}; }
  static Constant real(double value) { return {Type::f64, std::bit_cast<std::uint64_t>(value)}; }
  std::int64_t as_signed() const { return static_cast<std::int64_t>(bits); }
  double as_real() const { return std::bit_cast<double>(bits); }
};

/// Like ptxas, keeps the low 64 bits of a longer number.
std::optional<std::uint64_t> digits_value(std::string_view digits, int base) {
  if (digits.empty()) return std::nullopt;
  std::uint64_t value = 0;
  for (const char& c : digits) {
    unsigned digit = 0;
    if (std::from_chars(&c, &c + 1, digit, base).ec != std::errc{}) return std::nullopt;
    value = value * base + digit;
  }
  return value;
}

std::optional<Constant> number_value(std::string_view text) {
  const char marker = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (marker == 'f' || marker == 'd') {
    const auto bits = digits_value(text.substr(2), 16);
    if (!bits || text.size() != (marker == 'f' ? 10U : 18U)) return std::nullopt;
    return Constant{marker == 'f' ? Type::f32 : Type::f64, *bits};
  }
  if (marker != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end()) return std::nullopt;
    return Constant::real(value);
  }
  const bool has_suffix = text.ends_with('U');
  if (has_suffix) text.remove_suffix(1);
  const auto value = marker == 'x'   ? digits_value(text.substr(2), 16)
                     : marker == 'b' ? digits_value(text.substr(2), 2)
                                     : digits_value(text, text.starts_with('0') ? 8 : 10);
  if (!value) return std::nullopt;
  return Constant{has_suffix || *value >> 63 != 0 ? Type::u64 : Type::s64, *value};
}

/// Operator precedence as in C; zero if the token is not a binary operator.
int precedence(const Token& token) {
  if (token.kind != Token::Kind::symbol) return 0;
  const std::string_view text = token.text;
  if (text == "," || text == ";" || text == "]") return 0;  // The common case.
  if (text == "*" || text == "/" || text == "%") return 10;
  if (text == "+" || text == "-") return 9;
  if (text == "<<" || text == ">>") return 8;
  if (text == "<" || text == ">" || text == "<=" || text == ">=") return 7;
  if (text == "==" || text == "!=") return 6;
  return text == "&" ? 5 : text == "^" ? 4 : text == "|" ? 3 : text == "&&" ? 2 : text == "||";
}

template <class T>
std::optional<Constant> compare(std::string_view op, T a, T b) {
  if (op == "<") return Constant::truth(a < b);
  if (op == ">") return Constant::truth(a > b);
  if (op == "<=") return Constant::truth(a <= b);
  if (op == ">=") return Constant::truth(a >= b);
  if (op == "==") return Constant::truth(a == b);
  if (op == "!=") return Constant::truth(a != b);
  return std::nullopt;
}

std::optional<Constant> apply_to_reals(std::string_view op, double a, double b) {
  if (op == "+") return Constant::real(a + b);
  if (op == "-") return Constant::real(a - b);
  if (op == "*") return Constant::real(a * b);
  if (op == "/") return Constant::real(a / b);
  return compare(op, a, b);
}

std::optional<Constant> apply_to_integers(std::string_view op, Constant a, Constant b) {
  const bool is_unsigned = a.type == Type::u64 || b.type == Type::u64;
  const Type type = is_unsigned ? Type::u64 : Type::s64;
  if (op == "+") return Constant{type, a.bits + b.bits};
  if (op == "-") return Constant{type, a.bits - b.bits};
  if (op == "*") return Constant{type, a.bits * b.bits};
  if (op == "/") {
    if (is_unsigned) return Constant{type, a.bits / b.bits};
    if (b.as_signed() == -1) return Constant{type, 0 - a.bits};
    return Constant{type, static_cast<std::uint64_t>(a.as_signed() / b.as_signed())};
  }
  if (op == "%") return Constant{Type::u64, a.bits % b.bits};  // Unsigned, unlike C's.
  if (op == "<<") return Constant{a.type, a.bits << (b.bits & 63)};
  if (op == ">>") {
    if (a.type == Type::u64) return Constant{a.type, a.bits >> (b.bits & 63)};
    return Constant{a.type, static_cast<std::uint64_t>(a.as_signed() >> (b.bits & 63))};
  }
  if (op == "&") return Constant{type, a.bits & b.bits};
  if (op == "^") return Constant{type, a.bits ^ b.bits};
  if (op == "|") return Constant{type, a.bits | b.bits};
  if (op == "&&") return Constant::truth(a.bits != 0 && b.bits != 0);
  if (op == "||") return Constant::truth(a.bits != 0 || b.bits != 0);
  return is_unsigned ? compare(op, a.bits, b.bits) : compare(op, a.as_signed(), b.as_signed());
}

/// Evaluates while it reads, by precedence climbing.
class Evaluator {
 public:
  explicit Evaluator(Lexer& lexer) : lexer_(lexer) {}

  Constant conditional(int depth = 0) {
    const Constant condition = binary(1, depth);
    if (!lexer_.at("?")) return condition;
    const Token op = lexer_.take();
    const Constant if_true = conditional(depth + 1);
    lexer_.expect(":");
    const Constant if_false = conditional(depth + 1);
    if (!is_integer(condition.type) || is_integer(if_true.type) != is_integer(if_false.type)) {
      fail_on_types(op);
    }
    return condition.bits != 0 ? if_true : if_false;
  }

  Constant number() {
    const Token token = lexer_.expect(Token::Kind::number, "a number");
    const auto value = number_value(token.text);
    if (!value) lexer_.fail(token, formatted("{} is not a valid number", in_quotes(token.text)));
    return *value;
  }

 private:
  static constexpr int max_depth = 64;

  Constant binary(int lowest, int depth) {
    Constant left = unary(depth);
    for (int level = 0; (level = precedence(lexer_.peek())) >= lowest;) {
      const Token op = lexer_.take();
      left = apply(op, left, binary(level + 1, depth));
    }
    return left;
  }

  Constant apply(const Token& op, Constant a, Constant b) const {
    const bool is_zero = b.type == Type::f64 ? b.as_real() == 0 : b.bits == 0;
    if ((op.text == "/" || op.text == "%") && is_zero) lexer_.fail(op, "division by zero");
    std::optional<Constant> result;
    if (is_integer(a.type) && is_integer(b.type)) {
      result = apply_to_integers(op.text, a, b);
    } else if (a.type == Type::f64 && b.type == Type::f64) {
      result = apply_to_reals(op.text, a.as_real(), b.as_real());
    }
    if (!result) fail_on_types(op);
    return *result;
  }

  Constant unary(int depth) {
    if (depth > max_depth) lexer_.fail(lexer_.peek(), "this expression is nested too deeply");
    if (lexer_.at(Token::Kind::number)) return number();
    if (lexer_.accept("WARP_SZ")) return {Type::s64, 32};
    if (lexer_.accept("(")) return parenthesised(depth + 1);
    if (!at_constant(lexer_) && !lexer_.at("!")) lexer_.fail_expecting("a constant");

    const Token op = lexer_.take();
    const Constant value = unary(depth + 1);
    if (op.text == "+" && value.type != Type::f32) return value;
    if (op.text == "-" && value.type == Type::f64) return Constant::real(-value.as_real());
    if (!is_integer(value.type)) fail_on_types(op);
    if (op.text == "-") return {value.type, 0 - value.bits};
    return op.text == "~" ? Constant{Type::u64, ~value.bits} : Constant::truth(value.bits == 0);
  }

  /// A cast or a subexpression.
  Constant parenthesised(int depth) {
    if (!lexer_.at(".s64") && !lexer_.at(".u64")) {
      const Constant value = conditional(depth);
      lexer_.expect(")");
      return value;
    }
    const Token cast = lexer_.take();
    lexer_.expect(")");
    const Constant value = unary(depth);
    if (!is_integer(value.type)) fail_on_types(cast);
    return {cast.text == ".s64" ? Type::s64 : Type::u64, value.bits};
  }

  [[noreturn]] void fail_on_types(const Token& op) const {
    lexer_.fail(op, formatted("{} does not apply to constants of these types", in_quotes(op.text)));
  }

  Lexer& lexer_;
};

}  // namespace

bool at_constant(const Lexer& lexer) {
  return lexer.at(Token::Kind::number) || lexer.at("-") || lexer.at("+") || lexer.at("~") ||
         lexer.at("(") || lexer.at("WARP_SZ");
}

Operand read_constant(Lexer& lexer) {
  const Constant value = Evaluator(lexer).conditional();
  return {.kind = value.type == Type::f32   ? Operand::Kind::f32
                  : value.type == Type::f64 ? Operand::Kind::f64
                                            : Operand::Kind::integer,
          .value = value.as_signed()};
}

std::int64_t read_integer(Lexer& lexer) {
  const Token first = lexer.peek();
  const Operand literal = read_constant(lexer);
  if (literal.kind != Operand::Kind::integer) lexer.fail(first, "expected an integer");
  return literal.value;
}

std::uint64_t read_number(Lexer& lexer, std::string_view what, std::uint64_t limit) {
  if (lexer.accept("WARP_SZ")) return 32;
  const Token token = lexer.peek();
  if (token.kind != Token::Kind::number) lexer.fail_expecting(what);
  const Constant value = Evaluator(lexer).number();
  if (!is_integer(value.type) || value.bits > limit) {
    lexer.fail(token, formatted("{} must be a whole number of at most {}", what, limit));
  }
  return value.bits;
}

}  // namespace cukiln::ptx
