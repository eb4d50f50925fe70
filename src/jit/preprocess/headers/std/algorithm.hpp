// What libcu++ lacks: sort and nth_element in most toolkits, and before CUDA 12.6 the whole header.

#if __cplusplus >= 201402L
namespace __cukiln {
namespace __fallback {

struct __less {
  template <class _A, class _B>
  __device__ constexpr bool operator()(const _A& __a, const _B& __b) const {
    return __a < __b;
  }
};

template <class _T, class _Less = __less>
__device__ constexpr const _T& min(const _T& __a, const _T& __b, _Less __is_less = {}) {
  return __is_less(__b, __a) ? __b : __a;
}

template <class _T, class _Less = __less>
__device__ constexpr const _T& max(const _T& __a, const _T& __b, _Less __is_less = {}) {
  return __is_less(__a, __b) ? __b : __a;
}

template <class _T, class _Less = __less>
__device__ constexpr const _T& clamp(const _T& __x, const _T& __low, const _T& __high,
                                     _Less __is_less = {}) {
  return __is_less(__x, __low) ? __low : __is_less(__high, __x) ? __high : __x;
}

// Heapsort, since it needs no stack.
template <class _It, class _Less = __less>
__device__ constexpr void sort(_It __first, _It __last, _Less __is_less = {}) {
  auto __size = __last - __first;
  for (auto __start = __size / 2; __size > 1;) {
    auto __at = __start > 0 ? --__start : --__size;
    auto __held = ::std::move(__first[__at]);
    if (__at == __size) {
      __first[__at] = ::std::move(__first[0]);
      __at = 0;
    }
    for (auto __child = 2 * __at + 1; __child < __size; __at = __child, __child = 2 * __at + 1) {
      if (__child + 1 < __size && __is_less(__first[__child], __first[__child + 1])) ++__child;
      if (!__is_less(__held, __first[__child])) break;
      __first[__at] = ::std::move(__first[__child]);
    }
    __first[__at] = ::std::move(__held);
  }
}

template <class _It, class _Less = __less>
__device__ constexpr void nth_element(_It __first, _It, _It __last, _Less __is_less = {}) {
  __fallback::sort(__first, __last, __is_less);
}

}  // namespace __fallback
}  // namespace __cukiln

namespace std {

// Not libcu++'s, which would bring a second move of one argument.
template <class _In, class _Out>
__device__ constexpr _Out move(_In __first, _In __last, _Out __out) {
  for (; __first != __last; ++__first, ++__out) *__out = ::std::move(*__first);
  return __out;
}

}  // namespace std
#endif
