#pragma once

// What a traced operation takes: a traced value or a host number, without its C++ type.

#include <cukiln/detail/scalar_type.hpp>
#include <cukiln/detail/site.hpp>
#include <cukiln/half.hpp>

#include <cstdint>
#include <type_traits>

namespace cukiln {

template <class T>
class Value;

namespace detail {

/// Names a register of one trace.
enum class Id : std::uint64_t {};

struct Term {
  enum class Origin : std::uint8_t { traced, host, constant };

  std::uint64_t bits = 0;  ///< An `Id`, or a number's bytes.
  ScalarType type = ScalarType::none;
  Origin origin = Origin::traced;
};

template <class T>
concept HalfPrecision = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

template <class T>
concept Scalar =
    ((std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8) || HalfPrecision<T>;

template <Scalar T>
constexpr ScalarType describe_number() {
  if constexpr (std::is_enum_v<T>) {
    return describe_number<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return ScalarType::pred;
  } else if constexpr (std::is_integral_v<T>) {
    using enum ScalarType;
    return (std::is_signed_v<T> ? std::array{s8, s16, s32, s64}
                                : std::array{u8, u16, u32, u64})[__builtin_ctz(sizeof(T))];
  } else if constexpr (HalfPrecision<T>) {
    return std::is_same_v<T, Half> ? ScalarType::f16 : ScalarType::bf16;
  } else {
    return sizeof(T) == 4 ? ScalarType::f32 : ScalarType::f64;
  }
}

template <Scalar T>
inline constexpr ScalarType number_of = describe_number<T>();

template <class T>
struct PlainOf {
  using Type = T;
};
template <class T>
struct PlainOf<Value<T>> {
  using Type = T;
};

/// `float` for both `Value<float>` and `float`.
template <class T>
using Plain = typename PlainOf<std::remove_cvref_t<T>>::Type;

template <class T>
concept IsValue = !std::is_same_v<Plain<T>, std::remove_cvref_t<T>>;

template <Scalar T>
Term term(const T& number, Term::Origin origin = Term::Origin::host) {
  Term result{0, number_of<T>, origin};
  __builtin_memcpy(&result.bits, &number, sizeof(T));
  return result;
}

inline Term term(Id id) { return {static_cast<std::uint64_t>(id)}; }

template <class T>
Term term(const Value<T>& value) {
  return term(id_of(value));
}

template <class T>
concept Whole = Scalar<Plain<T>> && std::is_convertible_v<Plain<T>, int> &&
                (std::is_integral_v<Plain<T>> || std::is_enum_v<Plain<T>>);

/// An index, with the line that uses it.
struct Subscript {
  Term index;
  Site site;

  template <Whole Index>
  Subscript(const Index& value, Site caller = Site::here()) : index(term(value)), site(caller) {}
};

/// A Subscript that accepts only a traced index.
struct TracedSubscript : Subscript {
  template <Whole Index>
  TracedSubscript(const Value<Index>& value, Site caller = Site::here())
      : Subscript(value, caller) {}
};

}  // namespace detail
}  // namespace cukiln
