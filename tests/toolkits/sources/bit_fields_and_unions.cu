#include "put.cuh"
struct Flags { unsigned a : 3; int b : 5; long c : 40; };
union Bits { float f; unsigned u; };
KERNEL { const Flags flags{unsigned(n), -n, 1L << 33}; put(out, flags.a, flags.b, flags.c, sizeof flags, Bits{float(x)}.u); }
