#include <cukiln/std/cmath>

namespace std {

using ::abs;
using ::free;
using ::labs;
using ::llabs;
using ::malloc;
using ::size_t;

// Device code cannot call these, but templates that it never uses may name them.
template <class _Size>
__device__ void* realloc(void*, _Size) = delete;

}  // namespace std
