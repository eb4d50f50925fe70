// The integer types, as the C library has them on 64-bit Linux.

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef signed short int16_t;
typedef unsigned short uint16_t;
typedef signed int int32_t;
typedef unsigned int uint32_t;
typedef signed __CUKILN_INT64 int64_t;
typedef unsigned __CUKILN_INT64 uint64_t;
typedef signed char int_least8_t;
typedef unsigned char uint_least8_t;
typedef signed short int_least16_t;
typedef unsigned short uint_least16_t;
typedef signed int int_least32_t;
typedef unsigned int uint_least32_t;
typedef signed __CUKILN_INT64 int_least64_t;
typedef unsigned __CUKILN_INT64 uint_least64_t;
typedef signed char int_fast8_t;
typedef unsigned char uint_fast8_t;
typedef signed __CUKILN_INT64 int_fast16_t;
typedef unsigned __CUKILN_INT64 uint_fast16_t;
typedef signed __CUKILN_INT64 int_fast32_t;
typedef unsigned __CUKILN_INT64 uint_fast32_t;
typedef signed __CUKILN_INT64 int_fast64_t;
typedef unsigned __CUKILN_INT64 uint_fast64_t;
typedef signed __CUKILN_INT64 intptr_t;
typedef unsigned __CUKILN_INT64 uintptr_t;
typedef signed __CUKILN_INT64 intmax_t;
typedef unsigned __CUKILN_INT64 uintmax_t;

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-__CUKILN_INT64_C(9223372036854775807) - 1)
#define INT64_MAX __CUKILN_INT64_C(9223372036854775807)
#define UINT64_MAX __CUKILN_UINT64_C(18446744073709551615)
#define INT_LEAST8_MIN (-128)
#define INT_LEAST8_MAX 127
#define UINT_LEAST8_MAX 255
#define INT_LEAST16_MIN (-32768)
#define INT_LEAST16_MAX 32767
#define UINT_LEAST16_MAX 65535
#define INT_LEAST32_MIN (-2147483647 - 1)
#define INT_LEAST32_MAX 2147483647
#define UINT_LEAST32_MAX 4294967295U
#define INT_LEAST64_MIN (-__CUKILN_INT64_C(9223372036854775807) - 1)
#define INT_LEAST64_MAX __CUKILN_INT64_C(9223372036854775807)
#define UINT_LEAST64_MAX __CUKILN_UINT64_C(18446744073709551615)
#define INT_FAST8_MIN (-128)
#define INT_FAST8_MAX 127
#define UINT_FAST8_MAX 255
#define INT_FAST16_MIN (-__CUKILN_INT64_C(9223372036854775807) - 1)
#define INT_FAST16_MAX __CUKILN_INT64_C(9223372036854775807)
#define UINT_FAST16_MAX __CUKILN_UINT64_C(18446744073709551615)
#define INT_FAST32_MIN (-__CUKILN_INT64_C(9223372036854775807) - 1)
#define INT_FAST32_MAX __CUKILN_INT64_C(9223372036854775807)
#define UINT_FAST32_MAX __CUKILN_UINT64_C(18446744073709551615)
#define INT_FAST64_MIN (-__CUKILN_INT64_C(9223372036854775807) - 1)
#define INT_FAST64_MAX __CUKILN_INT64_C(9223372036854775807)
#define UINT_FAST64_MAX __CUKILN_UINT64_C(18446744073709551615)
#define INTPTR_MIN (-__CUKILN_INT64_C(9223372036854775807) - 1)
#define INTPTR_MAX __CUKILN_INT64_C(9223372036854775807)
#define UINTPTR_MAX __CUKILN_UINT64_C(18446744073709551615)
#define INTMAX_MIN (-__CUKILN_INT64_C(9223372036854775807) - 1)
#define INTMAX_MAX __CUKILN_INT64_C(9223372036854775807)
#define UINTMAX_MAX __CUKILN_UINT64_C(18446744073709551615)
#define PTRDIFF_MIN LONG_MIN
#define PTRDIFF_MAX LONG_MAX
#define SIZE_MAX ULONG_MAX
#define SIG_ATOMIC_MIN INT_MIN
#define SIG_ATOMIC_MAX INT_MAX
#define WCHAR_MIN INT_MIN
#define WCHAR_MAX INT_MAX
#define WINT_MIN 0U
#define WINT_MAX UINT_MAX

#define INT8_C(x) x
#define UINT8_C(x) x
#define INT16_C(x) x
#define UINT16_C(x) x
#define INT32_C(x) x
#define UINT32_C(x) x##U
#define INT64_C(x) __CUKILN_INT64_C(x)
#define UINT64_C(x) __CUKILN_UINT64_C(x)
#define INTMAX_C(x) __CUKILN_INT64_C(x)
#define UINTMAX_C(x) __CUKILN_UINT64_C(x)
