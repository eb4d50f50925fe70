#pragma once

#include <string_view>

#include "driver/api.hpp"

namespace cukiln::shim {

struct FoundSymbol {
  CUdriverProcAddressQueryResult result = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  void (*address)() = nullptr;
};

/// The symbol that `function` stands for in the cuda.h of `version`, such as cuCtxCreate_v2 for
/// cuCtxCreate.
FoundSymbol find_symbol(std::string_view function, int version, bool is_per_thread);

}  // namespace cukiln::shim
