// from: 12.4
#include "put.cuh"
#include <cuda/std/limits>
#include <limits>
struct Fixed { int raw; };
template <int N> struct Bits {};
struct Other {};
namespace std {
template <> struct numeric_limits<Fixed> { static constexpr int digits = 15; };
template <int N> class numeric_limits<Bits<N>> { public: static constexpr int digits = N; };
}
template <> struct std::numeric_limits<Other> { static constexpr int digits = 3; };
template <> class cuda::std::numeric_limits<Other> { public: static constexpr int digits = 4; };
using namespace std;
KERNEL { put(out, numeric_limits<const Fixed>::digits, numeric_limits<Bits<9>>::digits, numeric_limits<Other>::digits, cuda::std::numeric_limits<Other>::digits); }
