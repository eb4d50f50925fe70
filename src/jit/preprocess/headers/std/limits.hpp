namespace std {

// A template of std's own, so that users can specialise it there.
template <class _T>
struct numeric_limits : ::cuda::std::numeric_limits<_T> {};
template <class _T>
struct numeric_limits<const _T> : numeric_limits<_T> {};
template <class _T>
struct numeric_limits<volatile _T> : numeric_limits<_T> {};
template <class _T>
struct numeric_limits<const volatile _T> : numeric_limits<_T> {};

// In device code a long double is a double.
template <>
struct numeric_limits<long double> : numeric_limits<double> {};

}  // namespace std
