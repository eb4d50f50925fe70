#include "put.cuh"
struct Shape { __device__ virtual double area() const = 0; };
struct Square : Shape { double side; __device__ Square(double s) : side(s) {} __device__ double area() const override { return side * side; } };
__device__ __noinline__ double area_of(const Shape& shape) { return shape.area(); }
KERNEL { put(out, area_of(Square(x)), sizeof(Square)); }
