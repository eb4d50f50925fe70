#include "put.cuh"
struct __attribute__((packed)) Packed { char c; int v; };
struct __attribute__((aligned(16))) Aligned { char c; };
__device__ __attribute__((noinline)) int next(int v) { return v + 1; }
KERNEL {
  int lane;
  __asm__ __volatile__("mov.u32 %0, %%laneid;" : "=r"(lane));
  put(out, sizeof(Packed), __alignof__(Aligned), next(n), __builtin_expect(n, 0), lane);
  put(out, __builtin_offsetof(Packed, v), __builtin_inff() > x);
}
