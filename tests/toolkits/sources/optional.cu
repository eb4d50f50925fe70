// from: 12.4
#include "put.cuh"
#include <optional>
KERNEL { const std::optional<int> some = n, none = std::nullopt; put(out, *some, none.value_or(3), bool(none), some > none, sizeof some); }
