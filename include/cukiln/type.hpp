#pragma once

#include <cukiln/half.hpp>
#include <cukiln/type_kind.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace cukiln {

template <class T>
class DevicePointer;

/// A type, as far as it matters for passing data to a kernel.
struct Type {
  TypeKind kind = TypeKind::unknown;  ///< For a vector such as `float4`, its components' kind.
  std::size_t size = 0;               ///< In bytes; 0 if unknown.
  std::size_t alignment = 0;          ///< In bytes; 0 if unknown.
  std::uint8_t components = 1;        ///< 4 for `float4`.

  bool operator==(const Type&) const = default;  ///< Compares every field.
};

/// The type as C++ spells it, where its kind and size tell: `float`, `unsigned int`, `float4`.
std::string to_string(const Type& type);

namespace detail {

/// Whether `kind` is an 8-bit or 4-bit format, which CUDA represents as a struct.
constexpr bool is_narrow(TypeKind kind) { return kind >= TypeKind::float8_e4m3; }
constexpr bool is_floating(TypeKind kind) {
  return kind == TypeKind::floating || kind == TypeKind::bfloat16 ||
         (is_narrow(kind) && kind <= TypeKind::float4_e2m1);
}

struct NamedType {
  std::string_view name;
  Type type;
};

/// CUDA's name for a type, where it has one, comes before cukiln's.
inline constexpr std::array<NamedType, 21> small_number_types = [] {
  using enum TypeKind;
  // clang-format off
  return std::array<NamedType, 21>{{
      {"__half", {floating, 2, 2}}, {"cukiln::Half", {floating, 2, 2}},
      {"__half2", {floating, 4, 4, 2}}, {"__half2_raw", {floating, 4, 4, 2}},
      {"__nv_bfloat16", {bfloat16, 2, 2}}, {"cukiln::BFloat16", {bfloat16, 2, 2}},
      {"__nv_bfloat162", {bfloat16, 4, 4, 2}}, {"__nv_bfloat162_raw", {bfloat16, 4, 4, 2}},
      {"__nv_fp8_e4m3", {float8_e4m3, 1, 1}}, {"cukiln::Float8E4M3", {float8_e4m3, 1, 1}},
      {"__nv_fp8x2_e4m3", {float8_e4m3, 2, 2, 2}}, {"__nv_fp8x4_e4m3", {float8_e4m3, 4, 4, 4}},
      {"__nv_fp8_e5m2", {float8_e5m2, 1, 1}}, {"cukiln::Float8E5M2", {float8_e5m2, 1, 1}},
      {"__nv_fp8x2_e5m2", {float8_e5m2, 2, 2, 2}}, {"__nv_fp8x4_e5m2", {float8_e5m2, 4, 4, 4}},
      {"__nv_fp4x2_e2m1", {float4_e2m1, 1, 1, 2}}, {"cukiln::Float4E2M1x2", {float4_e2m1, 1, 1, 2}},
      {"__nv_fp4x4_e2m1", {float4_e2m1, 2, 2, 4}},
      {"cukiln::Int4x2", {signed_4bit, 1, 1, 2}}, {"cukiln::UInt4x2", {unsigned_4bit, 1, 1, 2}}}};
  // clang-format on
}();

template <class T>
constexpr std::string_view host_type_name() {
  constexpr std::string_view function = __PRETTY_FUNCTION__;
  constexpr std::size_t start = function.find("T = ") + 4;
  constexpr std::size_t end = function.find(';', start);
  return function.substr(start,
                         (end == std::string_view::npos ? function.size() - 1 : end) - start);
}

/// The kind of one of CUDA's own structs, such as `float4` or `__half`, from its name alone.
constexpr Type cuda_record_type(std::string_view name, std::size_t size, std::size_t alignment) {
  using enum TypeKind;
  for (const NamedType& known : small_number_types) {
    if (known.name == name) return known.type;
  }
  const Type other{record, size, alignment};
  if (name.starts_with("cukiln::")) name.remove_prefix(8);
  // CUDA 13 has two alignments of its widest vectors, as in `double4_32a`.
  if (name.ends_with("4_32a") && alignment == 0) alignment = 32;
  if (name.ends_with("4_16a") || name.ends_with("4_32a")) name.remove_suffix(4);
  if (name.empty() || name.back() < '2' || name.back() > '4') return other;

  const auto count = static_cast<std::uint8_t>(name.back() - '0');
  name.remove_suffix(1);
  const bool is_unsigned = name.starts_with('u');
  if (is_unsigned) name.remove_prefix(1);
  const std::size_t each = name == "char"                                             ? 1
                           : name == "short"                                          ? 2
                           : name == "int" || name == "float"                         ? 4
                           : name == "long" || name == "longlong" || name == "double" ? 8
                                                                                      : 0;
  if (each == 0 || (size != 0 && size != each * count)) return other;
  const TypeKind kind = name == "float" || name == "double" ? floating
                        : is_unsigned                       ? unsigned_integer
                                                            : signed_integer;
  const std::size_t natural = count == 3 ? each : each * count < 16 ? each * count : 16;
  return {kind, each * count, alignment != 0 ? alignment : natural, count};
}

template <class T>
inline constexpr bool is_device_pointer = false;
template <class T>
inline constexpr bool is_device_pointer<DevicePointer<T>> = true;

template <class T>
constexpr Type describe_type() {
  using enum TypeKind;
  if constexpr (std::is_void_v<T>) {
    return {};
  } else if constexpr (std::is_same_v<T, std::byte> || std::is_same_v<T, char>) {
    return {integer, 1, 1};
  } else if constexpr (std::is_enum_v<T>) {
    return describe_type<std::underlying_type_t<T>>();
  } else if constexpr (std::is_integral_v<T>) {
    const TypeKind sign = std::is_signed_v<T> ? signed_integer : unsigned_integer;
    return {std::is_same_v<T, bool> ? boolean : sign, sizeof(T), alignof(T)};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {floating, sizeof(T), alignof(T)};
  } else if constexpr (std::is_pointer_v<T> || is_device_pointer<T>) {
    return {pointer, sizeof(void*), alignof(void*)};
  } else {
    return cuda_record_type(host_type_name<T>(), sizeof(T), alignof(T));
  }
}

}  // namespace detail

/// The description of a C++ type. An enum counts as its underlying type.
template <class T>
inline constexpr Type type_of = detail::describe_type<std::remove_cv_t<T>>();

}  // namespace cukiln
