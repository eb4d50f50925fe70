// Compares cukiln's declarations of C interfaces with the real ones.
#pragma once

#include <type_traits>

template <class R, class... A, class S, class... B>
constexpr bool alike(R (*)(A...), S (*)(B...));

/// Whether one can be passed as the other. Opaque types and structs may differ in name.
template <class A, class B>
constexpr bool alike() {
  if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>) {
    using P = std::remove_cv_t<std::remove_pointer_t<A>>;
    using Q = std::remove_cv_t<std::remove_pointer_t<B>>;
    if constexpr (std::is_function_v<P> && std::is_function_v<Q>) {
      return alike(A{}, B{});
    } else if constexpr (requires { sizeof(P[1]) + sizeof(Q[1]); }) {
      return alike<P, Q>();
    } else {
      return std::is_same_v<P, Q> || (std::is_class_v<P> && std::is_class_v<Q>);
    }
  } else if constexpr (std::is_void_v<A> || std::is_void_v<B>) {
    return std::is_same_v<A, B>;
  } else {
    return sizeof(A) == sizeof(B) && std::is_pointer_v<A> == std::is_pointer_v<B> &&
           std::is_scalar_v<A> == std::is_scalar_v<B> &&
           std::is_floating_point_v<A> == std::is_floating_point_v<B>;
  }
}

template <class R, class... A, class S, class... B>
constexpr bool alike(R (*)(A...), S (*)(B...)) {
  return alike<R, S>() && (alike<A, B>() && ...);
}
