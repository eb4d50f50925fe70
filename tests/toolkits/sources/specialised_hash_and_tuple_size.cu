// from: 12.4
#include "put.cuh"
#include <functional>
#include <utility>
struct Point { int v[2]; template <std::size_t I> __device__ int get() const { return v[I]; } };
namespace std {
template <> struct hash<Point> { __device__ size_t operator()(Point p) const { return p.v[0] * 31 + p.v[1]; } };
template <> struct tuple_size<Point> : integral_constant<size_t, 2> {};
template <size_t I> struct tuple_element<I, Point> { using type = int; };
}
KERNEL { const auto [a, b] = Point{{n, 2}}; put(out, a, b, std::hash<Point>()({{n, 1}}), std::tuple_size_v<Point>); }
