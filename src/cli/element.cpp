#include "element.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdlib>

namespace cukiln::cli {
namespace {

constexpr std::array element_types{
    type_of<std::int8_t>,  type_of<std::int16_t>,  type_of<std::int32_t>,  type_of<std::int64_t>,
    type_of<std::uint8_t>, type_of<std::uint16_t>, type_of<std::uint32_t>, type_of<std::uint64_t>,
    type_of<Half>,         type_of<BFloat16>,      type_of<float>,         type_of<double>};

/// `true` and `false` as digits, and without the `f` of `2.5f`.
std::string plain_literal(std::string_view text) {
  if (text == "true") return "1";
  if (text == "false") return "0";
  const bool is_hex = text.find_first_of("xX") != std::string_view::npos;
  const bool has_fraction = text.find_first_of(is_hex ? "pP" : ".eE") != std::string_view::npos;
  if (has_fraction && text.ends_with('f')) text.remove_suffix(1);
  return std::string(text);
}

/// A long double holds every 64-bit integer exactly.
std::optional<long double> parse_literal(const std::string& text) {
  if (text.empty() || text[0] <= ' ') return std::nullopt;
  char* end = nullptr;
  const long double value = std::strtold(text.c_str(), &end);
  return end == text.c_str() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string element_name(const Type& type) {
  const bool is_signed = type.kind == TypeKind::signed_integer || type.kind == TypeKind::integer;
  const char* prefix = type.kind == TypeKind::bfloat16 ? "bf"
                       : is_floating(type)             ? "f"
                       : is_signed                     ? "i"
                                                       : "u";
  return prefix + std::to_string(8 * type.size);
}

std::optional<Type> element_named(std::string_view name) {
  const auto* const found = std::ranges::find(element_types, name, element_name);
  return found == element_types.end() ? std::nullopt : std::optional(*found);
}

std::optional<Type> literal_type(std::string_view text) {
  const auto value = parse_literal(plain_literal(text));
  if (!value) return std::nullopt;
  const bool is_hex = text.find_first_of("xX") != std::string_view::npos;
  const bool is_word = text == "true" || text == "false";
  if (!is_word && text.find_first_of(is_hex ? ".pP" : ".eEnN") != std::string_view::npos) {
    return type_of<double>;
  }
  return integer_bits(*value, type_of<std::int64_t>) ? type_of<std::int64_t>
                                                     : type_of<std::uint64_t>;
}

std::optional<std::uint64_t> encode(std::string_view text, const Type& type) {
  const std::string literal = plain_literal(text);
  const auto value = parse_literal(literal);
  if (!value) return std::nullopt;
  if (!is_floating(type)) return integer_bits(*value, type);
  // Parsed again in its own width, so that it is rounded once.
  const std::uint64_t bits = float_bits(type.size == 4 ? std::strtof(literal.c_str(), nullptr)
                                                       : std::strtod(literal.c_str(), nullptr),
                                        type);
  const long double result = detail::read_number(type, &bits);
  const bool overflows = std::isinf(result) && literal.find_first_of("iI") == std::string::npos;
  return overflows ? std::nullopt : std::optional(bits);
}

Number decode(const char* bytes, const Type& type) {
  if (type.kind == TypeKind::integer) return decode(bytes, {TypeKind::unsigned_integer, type.size});
  const long double value = detail::read_number(type, bytes);
  if (is_floating(type)) return static_cast<double>(value);
  if (type.kind == TypeKind::signed_integer) return static_cast<std::int64_t>(value);
  return static_cast<std::uint64_t>(value);
}

std::optional<std::size_t> size_in_bytes(const std::vector<std::size_t>& shape,
                                         const Type& element) {
  if (std::ranges::count(shape, 0) != 0) return 0;
  std::size_t bytes = element.size;
  for (const std::size_t side : shape) {
    if (__builtin_mul_overflow(bytes, side, &bytes) || bytes > PTRDIFF_MAX) return std::nullopt;
  }
  return bytes;
}

}  // namespace cukiln::cli
