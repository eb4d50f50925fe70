// Taking libcu++'s `abs` by name would bring its overloads for float too, which clash with CUDA's.

namespace __cukiln {

template <class... _T>
struct __has_complex : ::cuda::std::false_type {};
template <class _First, class... _Rest>
struct __has_complex<_First, _Rest...> : __has_complex<_Rest...> {};
template <class _T, class... _Rest>
struct __has_complex<::cuda::std::complex<_T>, _Rest...> : ::cuda::std::true_type {};

}  // namespace __cukiln

#define __CUKILN_OF_COMPLEX(name)                                                                \
  template <class... _A,                                                                         \
            class =                                                                              \
                typename ::__cukiln::__enable_if<::__cukiln::__has_complex<_A...>::value>::type> \
  __device__ constexpr auto name(const _A&... __a) -> decltype(::cuda::std::name(__a...)) {      \
    return ::cuda::std::name(__a...);                                                            \
  }

namespace std {

using ::cuda::std::arg;
using ::cuda::std::conj;
using ::cuda::std::imag;
using ::cuda::std::norm;
using ::cuda::std::polar;
using ::cuda::std::proj;
using ::cuda::std::real;

__CUKILN_OF_COMPLEX(abs)
__CUKILN_OF_COMPLEX(acos)
__CUKILN_OF_COMPLEX(acosh)
__CUKILN_OF_COMPLEX(asin)
__CUKILN_OF_COMPLEX(asinh)
__CUKILN_OF_COMPLEX(atan)
__CUKILN_OF_COMPLEX(atanh)
__CUKILN_OF_COMPLEX(cos)
__CUKILN_OF_COMPLEX(cosh)
__CUKILN_OF_COMPLEX(exp)
__CUKILN_OF_COMPLEX(log)
__CUKILN_OF_COMPLEX(log10)
__CUKILN_OF_COMPLEX(pow)
__CUKILN_OF_COMPLEX(sin)
__CUKILN_OF_COMPLEX(sinh)
__CUKILN_OF_COMPLEX(sqrt)
__CUKILN_OF_COMPLEX(tan)
__CUKILN_OF_COMPLEX(tanh)

}  // namespace std

#undef __CUKILN_OF_COMPLEX
