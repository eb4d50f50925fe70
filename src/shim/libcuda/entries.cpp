// Exports the driver's list.

#include "shim/export.hpp"
#include "shim/libcuda/process.hpp"

namespace cukiln::shim {

#define CU_FUNCTION(need, name, suffix, action, ...) \
  CUKILN_EXPORT(name##suffix, #name, table().name, __VA_ARGS__)
#include "driver/api.def"

}  // namespace cukiln::shim
