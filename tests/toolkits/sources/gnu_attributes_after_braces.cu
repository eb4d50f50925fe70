#include "put.cuh"
#define PACKED __attribute__((packed))
#define ALIGNED(n) __attribute__((aligned(n)))
struct A { char c; struct { char d; int i; } PACKED inner; } __attribute__((aligned(16)));
typedef struct {
  char c;
  int i;
} __attribute__((packed)) ALIGNED(2) B;
template <class T> union C { char c[5]; T t; } PACKED;
enum D { d } PACKED;
struct E : B { char e; } __align__(32);
KERNEL { put(out, sizeof(A), sizeof(A::inner), sizeof(B), sizeof(C<int>), sizeof(D), alignof(E), __LINE__); }
