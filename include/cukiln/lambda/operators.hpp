#pragma once

// C++'s operators on traced numbers, with its promotions and conversions. Half and BFloat16 are
// promoted to float, as on the host. Argument-dependent lookup finds them.

#include <cukiln/lambda/value.hpp>

#include <type_traits>
#include <utility>

namespace cukiln::detail {

template <class T>
using Promoted = decltype(+std::conditional_t<HalfPrecision<Plain<T>>, float, Plain<T>>());

template <class... Operands>
using Arithmetic = decltype((Promoted<Operands>() + ...));

template <class... Operands>
concept Numbers = (ScalarOperand<Operands> && ...) && (IsValue<Operands> || ...);

template <class... Operands>
concept WholeNumbers = Numbers<Operands...> && (Whole<Operands> && ...);

template <class T, class Result = T, class... Operands>
Value<Result> compute(Operation operation, const Operands&... operands) {
  return Value<Result>(apply(operation, number_of<T>, term_as<T>(operands)...));
}

/// The type in which two operands are compared or chosen between.
template <class A, class B>
constexpr auto common_type() {
  if constexpr (std::is_same_v<Plain<A>, Plain<B>>) {
    return std::type_identity<Plain<A>>();
  } else {
    return std::type_identity<Arithmetic<A, B>>();
  }
}

template <class A, class B>
using Common = typename decltype(common_type<A, B>())::type;

template <class A, class B>
Value<bool> compare(Operation operation, const A& a, const B& b) {
  if constexpr (std::is_enum_v<Common<A, B>>) {
    return compute<Promoted<std::underlying_type_t<Common<A, B>>>, bool>(operation, a, b);
  } else {
    return compute<Arithmetic<A, B>, bool>(operation, a, b);
  }
}

template <class A, class B>
using Shifted = Promoted<A>;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUKILN_OPERATOR(symbol, operation, Operands, Result)          \
  template <class A, class B>                                         \
    requires Operands<A, B>                                           \
  auto operator symbol(const A& a, const B& b) {                      \
    return compute<Result<A, B>>(Operation::operation, a, b);         \
  }                                                                   \
  template <IsValue Target, class B>                                  \
  decltype(auto) operator symbol## = (Target && target, const B& b) { \
    return std::forward<Target>(target) = target symbol b;            \
  }

#define CUKILN_COMPARISON(symbol, operation)            \
  template <class A, class B>                           \
    requires Numbers<A, B>                              \
  Value<bool> operator symbol(const A& a, const B& b) { \
    return compare(Operation::operation, a, b);         \
  }
// NOLINTEND(bugprone-macro-parentheses)

CUKILN_OPERATOR(+, add, Numbers, Arithmetic)
CUKILN_OPERATOR(-, subtract, Numbers, Arithmetic)
CUKILN_OPERATOR(*, multiply, Numbers, Arithmetic)
CUKILN_OPERATOR(/, divide, Numbers, Arithmetic)
CUKILN_OPERATOR(%, remainder, WholeNumbers, Arithmetic)
CUKILN_OPERATOR(&, bit_and, WholeNumbers, Arithmetic)
CUKILN_OPERATOR(|, bit_or, WholeNumbers, Arithmetic)
CUKILN_OPERATOR(^, bit_xor, WholeNumbers, Arithmetic)
CUKILN_OPERATOR(<<, shift_left, WholeNumbers, Shifted)
CUKILN_OPERATOR(>>, shift_right, WholeNumbers, Shifted)
CUKILN_COMPARISON(==, equal)
CUKILN_COMPARISON(!=, not_equal)
CUKILN_COMPARISON(<, less)
CUKILN_COMPARISON(<=, less_equal)
CUKILN_COMPARISON(>, greater)
CUKILN_COMPARISON(>=, greater_equal)

#undef CUKILN_OPERATOR
#undef CUKILN_COMPARISON

template <Scalar T>
Value<Promoted<T>> operator+(const Value<T>& a) {
  return a;
}

template <Scalar T>
Value<Promoted<T>> operator-(const Value<T>& a) {
  return compute<Promoted<T>>(Operation::negate, a);
}

template <Whole T>
Value<Promoted<T>> operator~(const Value<T>& a) {
  return compute<Promoted<T>>(Operation::complement, a);
}

template <IsValue Target>
decltype(auto) operator++(Target&& target) {
  return std::forward<Target>(target) += constant(1);
}

template <IsValue Target>
decltype(auto) operator--(Target&& target) {
  return std::forward<Target>(target) -= constant(1);
}

template <IsValue Target>
auto operator++(Target&& target, int) {
  auto before = target;
  ++std::forward<Target>(target);
  return before;
}

template <IsValue Target>
auto operator--(Target&& target, int) {
  auto before = target;
  --std::forward<Target>(target);
  return before;
}

template <class T>
concept Condition = Scalar<T> || std::is_base_of_v<Traced, T>;

template <Condition T>
Term as_predicate(const T& condition) {
  return term_as<bool>(condition);
}

inline Value<bool> operator!(const Traced& a) {
  return Value<bool>(apply(Operation::complement, ScalarType::pred, term(id_of(a))));
}

// These short-circuit: see Traced's copy constructor, for which `left` must be taken by value.
// NOLINTBEGIN(performance-unnecessary-value-param)
template <Condition Right>
Value<bool> operator&&(Traced left, const Right& right) {
  return Value<bool>(end_short_circuit(id_of(left), true, as_predicate(right)));
}

template <Condition Right>
Value<bool> operator||(Traced left, const Right& right) {
  return Value<bool>(end_short_circuit(id_of(left), false, as_predicate(right)));
}
// NOLINTEND(performance-unnecessary-value-param)

template <class Left>
Value<bool> refuse_host_left_operand() {
  static_assert(never<Left>,
                "&& and || cannot short-circuit after a host value: write ck::Value(flag) && ..., "
                "or test the flag with a plain if");
  return {};
}

template <Scalar Left, class Right>
Value<bool> operator&&(const Left&, const Value<Right>&) {
  return refuse_host_left_operand<Left>();
}

template <Scalar Left, class Right>
Value<bool> operator||(const Left&, const Value<Right>&) {
  return refuse_host_left_operand<Left>();
}

}  // namespace cukiln::detail
