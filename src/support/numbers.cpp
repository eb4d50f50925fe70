#include <cukiln/detail/numbers.hpp>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace cukiln::detail {

static_assert(std::numeric_limits<long double>::digits >= 64, "as on x86-64 and on Arm");

bool is_number(const Type& type) {
  return type.kind >= TypeKind::boolean && type.kind <= TypeKind::bfloat16 &&
         type.components == 1 && type.size <= 8 && std::has_single_bit(type.size) &&
         (type.size > 1 || !is_floating(type.kind));
}

long double read_number(const Type& type, const void* data) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, data, type.size);
  if (is_floating(type.kind)) {
    return type.size == 2   ? decode_float(bits, type.kind)
           : type.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                            : std::bit_cast<double>(bits);
  }
  if (type.kind == TypeKind::unsigned_integer || type.kind == TypeKind::boolean) return bits;
  const std::size_t spare = 64 - 8 * type.size;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

std::optional<std::uint64_t> integer_bits(long double value, const Type& type) {
  const auto half = static_cast<long double>(std::uint64_t{1} << (8 * type.size - 1));
  const bool is_bool = type.kind == TypeKind::boolean;
  const long double lowest = is_bool || type.kind == TypeKind::unsigned_integer ? 0 : -half;
  const long double end = is_bool ? 2 : type.kind == TypeKind::signed_integer ? half : 2 * half;
  if (!(value >= lowest && value < end)) return std::nullopt;
  const auto magnitude = static_cast<std::uint64_t>(std::abs(value));
  if (magnitude != std::abs(value)) return std::nullopt;
  return value < 0 ? 0 - magnitude : magnitude;
}

std::uint64_t float_bits(double value, const Type& type) {
  return type.size == 2   ? encode_float(value, type.kind)
         : type.size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                          : std::bit_cast<std::uint64_t>(value);
}

}  // namespace cukiln::detail
