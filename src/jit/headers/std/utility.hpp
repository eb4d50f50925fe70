namespace std {

// Structured bindings look for these two in std itself, where libcu++ specialises them.
template <class>
struct tuple_size;
template <size_t, class>
struct tuple_element;

template <size_t _I, class _T>
using tuple_element_t = typename tuple_element<_I, _T>::type;
#if __cplusplus >= 201703L
template <class _T>
inline constexpr size_t tuple_size_v = tuple_size<_T>::value;
#endif

}  // namespace std
