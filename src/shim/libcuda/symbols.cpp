#include "shim/libcuda/symbols.hpp"

#define CUDA_SYMBOL(name, version) extern "C" void name();
#include "symbols.def"
#undef CUDA_SYMBOL

namespace cukiln::shim {
namespace {

struct Symbol {
  const char* name;
  int since;
  void (*address)();
};

constexpr Symbol symbols[] = {
#define CUDA_SYMBOL(name, version) {#name, version, name},
#include "symbols.def"
#undef CUDA_SYMBOL
};

}  // namespace

FoundSymbol find_symbol(std::string_view function, int version, bool is_per_thread) {
  FoundSymbol found;
  std::pair<int, bool> best{};
  for (const Symbol& symbol : symbols) {
    const std::string_view name = symbol.name;
    if (name.substr(0, name.find('_')) != function) continue;
    const std::pair rank(symbol.since, name.ends_with("_ptsz") || name.ends_with("_ptds"));
    if (!found.address) found.result = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
    if (symbol.since > version || (rank.second && !is_per_thread) || rank < best) continue;
    best = rank;
    found = {CU_GET_PROC_ADDRESS_SUCCESS, symbol.address};
  }
  return found;
}

}  // namespace cukiln::shim
