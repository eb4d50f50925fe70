#include <cukiln/std/cmath>

namespace std {

using ::abs;
using ::free;
using ::labs;
using ::llabs;
using ::malloc;
using ::size_t;

// Declared only, for libraries' functions that device code never calls.
template <class = void>
__device__ void* realloc(void*, size_t);
template <class = void>
__device__ int rand();

}  // namespace std
