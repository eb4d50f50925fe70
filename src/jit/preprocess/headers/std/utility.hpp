namespace std {

// Structured bindings look for these two in std itself, so libcu++ declares them there if it can.
#if __cplusplus < 201703L || !(defined(_CCCL_BEGIN_NAMESPACE_STD) || __has_include(<cuda/std/__tuple_dir/structured_bindings.h>) || __has_include(<cuda/std/detail/libcxx/include/__tuple_dir/structured_bindings.h>))
using ::cuda::std::tuple_element;
using ::cuda::std::tuple_size;
#elif __cplusplus >= 202002L
template <class _T>
  requires requires { tuple_size<_T>::value; }
struct tuple_size<const _T> : tuple_size<_T> {};
template <size_t _I, class _T>
  requires requires { typename tuple_element<_I, _T>::type; }
struct tuple_element<_I, const _T> {
  using type = const typename tuple_element<_I, _T>::type;
};
#endif

template <size_t _I, class _T>
using tuple_element_t = typename tuple_element<_I, _T>::type;
#if __cplusplus >= 201703L
template <class _T>
inline constexpr size_t tuple_size_v = tuple_size<_T>::value;
#endif

}  // namespace std
