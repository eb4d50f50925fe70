#include "put.cuh"
template <auto V> inline constexpr auto constant = V;
template <class T> struct Box { T value; __device__ Box(T v) : value(v) {} };
template <class T> __device__ auto half(T v) { if constexpr (sizeof(T) == 4) return v >> 1; else return v / 2; }
KERNEL { if (const Box box(n); box.value > 0) put(out, half(box.value), half(x), constant<'a'>, 0x1.8p1, 1'000); }
