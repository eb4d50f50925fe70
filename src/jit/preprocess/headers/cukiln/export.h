// How a stand-in takes a name from libcu++. A using-directive would be shorter, but after a user's
// `using namespace std` it would make `fabs` ambiguous, and nothing in std could be specialised.

#include <cukiln/traits.h>

namespace cuda {
namespace std {
using namespace ::__cukiln::__fallback;
}  // namespace std
}  // namespace cuda

#define __CUKILN_EXPORT(name)     \
  namespace __cukiln {            \
  namespace __fallback {          \
  __device__ void name(__absent); \
  }                               \
  }                               \
  namespace std {                 \
  using ::cuda::std::name;        \
  }

#define __CUKILN_EXPORT_NAMESPACE(name) \
  namespace __cukiln {                  \
  namespace __fallback {                \
  namespace name {}                     \
  }                                     \
  }                                     \
  namespace std {                       \
  namespace name = ::cuda::std::name;   \
  }
