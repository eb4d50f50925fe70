#include "put.cuh"
constexpr int cube(int v) { return v * v * v; }
constexpr double table[] = {0.5, 0.25};
struct Point { int a; constexpr int twice() const { return 2 * a; } };
KERNEL { constexpr double first = table[1]; put(out, cube(n), first, Point{n}.twice()); }
