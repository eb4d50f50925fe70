#include "put.cuh"
#include <new>
struct Counter { int value; __device__ explicit Counter(int v) : value(v * 2) {} };
KERNEL {
  alignas(Counter) char room[sizeof(Counter)];
  Counter* on_heap = new Counter(n + 1);
  put(out, (new (room) Counter(n))->value, on_heap->value);
  delete on_heap;
}
