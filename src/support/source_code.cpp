#include <cukiln/source_code.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln {
namespace {

template <class Bits, class Float>
std::string spell_float(Float value, const char* type, const char* suffix) {
  if (!std::isfinite(value)) {
    return formatted("__builtin_bit_cast({}, {:#x}u)", type, std::bit_cast<Bits>(value));
  }
  // A hexadecimal literal is exact, and widening to double loses nothing.
  const std::string digits = formatted("{:a}{}", std::abs(static_cast<double>(value)), suffix);
  return std::signbit(value) ? "(-" + digits + ")" : digits;
}

}  // namespace

std::string detail::spell_integer(std::uint64_t bits, bool is_signed, std::size_t size) {
  const char* width = size == 8 ? "ll" : "";
  if (!is_signed) return formatted("{}{}{}", bits, size >= 4 ? "u" : "", width);
  const auto value = static_cast<std::int64_t>(bits);
  if (value >= 0) return formatted("{}{}", value, width);
  // The lowest value has no literal: its magnitude does not fit the type.
  const bool is_lowest = size == 8 ? value == std::numeric_limits<std::int64_t>::min()
                                   : value == std::numeric_limits<std::int32_t>::min();
  return is_lowest ? formatted("({}{} - 1)", value + 1, width) : formatted("({}{})", value, width);
}

std::string detail::spell_type(std::string_view host_name) {
  std::string name = replaced(host_name, "cukiln::Half", "__half");
  name = replaced(name, "cukiln::BFloat16", "__nv_bfloat16");
  name = replaced(name, "cukiln::Float8E4M3", "__nv_fp8_e4m3");
  name = replaced(name, "cukiln::Float8E5M2", "__nv_fp8_e5m2");
  name = replaced(name, "cukiln::Float4E2M1x2", "__nv_fp4x2_e2m1");
  name = replaced(name, " *", "*");  // As g++ has it; clang differs.
  return replaced(replaced(name, "{anonymous}::", ""), "(anonymous namespace)::", "");
}

Code::Code(float value) : text_(spell_float<std::uint32_t>(value, "float", "f")) {}
Code::Code(double value) : text_(spell_float<std::uint64_t>(value, "double", "")) {}

std::string instance(std::string_view name, const std::vector<Code>& arguments) {
  std::vector<std::string_view> words;
  words.reserve(arguments.size());
  for (const Code& argument : arguments) words.emplace_back(argument.text());
  return formatted("{}<{}>", name, joined(words));
}

}  // namespace cukiln
