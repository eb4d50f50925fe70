#pragma once

#include <cukiln/detail/numbers.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cukiln::cli {

/// The type that the command line calls `name`: `i8` … `u64`, `f16`, `bf16`, `f32`, `f64`.
std::optional<Type> element_named(std::string_view name);
/// The command line's name for a type of any integer, boolean or floating kind.
std::string element_name(const Type& type);

using detail::float_bits, detail::integer_bits, detail::is_number;
inline bool is_floating(const Type& type) { return detail::is_floating(type.kind); }

/// The type that a literal has by its spelling alone; nothing if it is no number.
std::optional<Type> literal_type(std::string_view text);

/// The bits of a literal as `type`; nothing if it does not fit. Only floating types round.
std::optional<std::uint64_t> encode(std::string_view text, const Type& type);

/// Holds the value of any element exactly.
using Number = std::variant<std::int64_t, std::uint64_t, double>;
Number decode(const char* bytes, const Type& type);

/// Elements on the host, in C order.
struct Array {
  Type element;
  std::vector<std::size_t> shape;
  std::string bytes;

  std::size_t size() const { return bytes.size() / element.size; }
  Number operator[](std::size_t index) const {
    return decode(bytes.data() + index * element.size, element);
  }
  void append(std::uint64_t bits) { bytes.append(reinterpret_cast<char*>(&bits), element.size); }
};

/// The bytes of an array of this shape; nothing if they cannot be addressed.
std::optional<std::size_t> size_in_bytes(const std::vector<std::size_t>& shape,
                                         const Type& element);

}  // namespace cukiln::cli
