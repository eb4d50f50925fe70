// flags: -std=c++20
#include "put.cuh"
template <class T> concept Narrow = sizeof(T) <= 4;
struct Size { int width, height; };
__device__ consteval int answer() { return 42; }
KERNEL { const Size size{.width = n, .height = 2}; put(out, Narrow<int>, Narrow<double>, size.width, answer(), []<class T>(T) { return sizeof(T); }(x)); }
