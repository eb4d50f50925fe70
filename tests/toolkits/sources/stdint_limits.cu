#include "put.cuh"
#include <cstdint>
#define LIMITS(name) put(out, INT##name##_MIN, INT##name##_MAX, UINT##name##_MAX)
KERNEL {
  LIMITS(8), LIMITS(16), LIMITS(32), LIMITS(64), LIMITS(PTR), LIMITS(MAX);
  LIMITS(_LEAST8), LIMITS(_LEAST16), LIMITS(_LEAST32), LIMITS(_LEAST64);
  LIMITS(_FAST8), LIMITS(_FAST16), LIMITS(_FAST32), LIMITS(_FAST64);
  put(out, PTRDIFF_MIN, PTRDIFF_MAX, SIZE_MAX, SIG_ATOMIC_MIN, SIG_ATOMIC_MAX, WINT_MAX);
  put(out, sizeof(std::int_fast32_t), sizeof(std::uintptr_t), std::uint8_t(-n));
}
