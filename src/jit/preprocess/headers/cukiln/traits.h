// What the stand-ins share. All of them are C++11, and name nothing that a user's macro may.

namespace __cukiln {

template <bool, class _T = void>
struct __enable_if {};
template <class _T>
struct __enable_if<true, _T> {
  typedef _T type;
};

template <class _T>
__device__ _T&& __value_of();

// The type in which <cmath> computes with such an argument: its own for float, else double.
__device__ float __real(float);
__device__ double __real(double);
template <class _T>
__device__ auto __real(_T __x) -> decltype(void(~__x), void(+__x == 0), double());

template <class _A>
__device__ auto __promoted(_A __a) -> decltype(__cukiln::__real(__a));
template <class _A, class _B>
__device__ auto __promoted(_A __a, _B __b)
    -> decltype(__cukiln::__real(__a) + __cukiln::__real(__b));
template <class _A, class _B, class _C>
__device__ auto __promoted(_A __a, _B __b, _C __c)
    -> decltype(__cukiln::__real(__a) + __cukiln::__real(__b) + __cukiln::__real(__c));

// Has a type only if all are arithmetic.
template <class... _A>
using __promote = decltype(__cukiln::__promoted(
    __value_of<typename __enable_if<!__is_class(_A), _A>::type>()...));

// What libcu++ lacks in some toolkit. A qualified name looks behind a using-directive only if it
// finds nothing before it, so libcu++'s own declarations win.
namespace __fallback {
struct __absent;
}  // namespace __fallback

}  // namespace __cukiln
