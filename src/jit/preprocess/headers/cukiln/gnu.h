// GNU's spellings, which nvcc takes and NVRTC does not.

#define __asm__ asm
#define __extension__
#define __signed__ signed
#define __builtin_offsetof(type, member) offsetof(type, member)
#define __builtin_inf() HUGE_VAL
#define __builtin_inff() INFINITY
#define __builtin_huge_val() HUGE_VAL
#define __builtin_huge_valf() INFINITY
#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountl(x) __popcll(x)
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_clz(x) __clz(x)
#define __builtin_clzl(x) __clzll(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) __clz(__brev(x))
#define __builtin_ctzl(x) __clzll(__brevll(x))
#define __builtin_ctzll(x) __clzll(__brevll(x))

// NVRTC refuses the host's assembly even in a function that is never called.
#define EIGEN_NO_CPUID
