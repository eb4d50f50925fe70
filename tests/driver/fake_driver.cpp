// A driver with just the required functions. Each answers with the number in `FAKE_<its symbol>`.

#include <cstdlib>

#include "driver/api.hpp"

using namespace cukiln;

namespace {

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : static_cast<int>(std::strtol(value, nullptr, 10));
}

int attribute(int which) {
  const int capability = setting("FAKE_CAPABILITY", 0);
  if (which == static_cast<int>(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR))
    return capability / 10;
  return which == static_cast<int>(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) ? capability % 10
                                                                                 : 0;
}

}  // namespace

// An assembler name gives each its symbol, with parameters that it does not look at.
#define CU_FUNCTION(need, name, suffix, ...) FAKE_##need(name, #name #suffix)
#define FAKE_optional(name, symbol)
#define FAKE_required(name, symbol)                                             \
  CUresult fake_##name(int* first, int second) __asm__(symbol);                 \
  CUresult fake_##name(int* first, int second) {                                \
    if (setting("FAKE_CRASH", 0) != 0) std::abort();                            \
    const std::string_view which = symbol;                                      \
    if (which == "cuDriverGetVersion") *first = setting("FAKE_VERSION", 13000); \
    if (which == "cuDeviceGetCount") *first = setting("FAKE_GPUS", 1);          \
    if (which == "cuDeviceGetAttribute") *first = attribute(second);            \
    const bool is_text = which.starts_with("cuGetError");                       \
    return static_cast<CUresult>(setting("FAKE_" symbol, is_text ? 1 : 0));     \
  }
#include "driver/api.def"
