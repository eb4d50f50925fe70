#include "driver/table.hpp"

#include "support/format.hpp"
#include "support/log.hpp"

namespace cukiln::driver {
namespace {

CUresult not_supported(const char* name) {
  log_message(LogLevel::warning, formatted("the driver does not have {}", name));
  return CUDA_ERROR_NOT_SUPPORTED;
}

}  // namespace

Table::Table() {
#define CU_FUNCTION(need, name, ...) name = [](auto...) { return not_supported(#name); };
#include "driver/api.def"
}

std::string describe(const Table& table, CUresult status) {
  const char* name = nullptr;
  const char* text = nullptr;
  if (table.cuGetErrorName(status, &name) != CUDA_SUCCESS) name = status_name(status);
  if (name == nullptr) return formatted("driver status {}", static_cast<unsigned>(status));
  if (table.cuGetErrorString(status, &text) != CUDA_SUCCESS || text == nullptr) return name;
  return formatted("{} ({})", text, name);
}

}  // namespace cukiln::driver
