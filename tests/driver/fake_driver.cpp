// Every function of the table. Each answers with the number in the variable `FAKE_<its symbol>`.

#include <cstdlib>

#include "driver/table.hpp"

namespace {

using namespace cukiln::driver;

int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : static_cast<int>(std::strtol(value, nullptr, 10));
}

int attribute(int which) {
  const int capability = setting("FAKE_CAPABILITY", 0);
  if (which == static_cast<int>(DeviceAttribute::capability_major)) return capability / 10;
  return which == static_cast<int>(DeviceAttribute::capability_minor) ? capability % 10 : 0;
}

}  // namespace

// An assembler name gives each its symbol, with parameters that it does not look at.
#define CUKILN_FAKE(name, symbol, ...)                                          \
  Status fake_##name(int* first, int second) __asm__(#symbol);                  \
  Status fake_##name(int* first, int second) {                                  \
    if (setting("FAKE_CRASH", 0) != 0) std::abort();                            \
    const std::string_view which = #symbol;                                     \
    if (which == "cuDriverGetVersion") *first = setting("FAKE_VERSION", 13000); \
    if (which == "cuDeviceGetCount") *first = setting("FAKE_GPUS", 1);          \
    if (which == "cuDeviceGetAttribute") *first = attribute(second);            \
    const bool is_text = which.starts_with("cuGetError");                       \
    return static_cast<Status>(setting("FAKE_" #symbol, is_text ? 1 : 0));      \
  }
CUKILN_DRIVER_FUNCTIONS(CUKILN_FAKE)
