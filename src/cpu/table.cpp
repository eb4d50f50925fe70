#include "cpu/table.hpp"

#include <new>

#include "cpu/api/entries.hpp"
#include "cpu/process.hpp"

namespace cukiln::cpu {
namespace {

/// Wraps `body` as a driver API entry point, converting exceptions to statuses.
template <auto body, class... Parameters>
CUresult entry(Parameters... arguments) {
  try {
    if constexpr (std::is_void_v<decltype(body(arguments...))>) {
      body(arguments...);
      return CUDA_SUCCESS;
    } else {
      return body(arguments...);
    }
  } catch (const Refusal& refusal) {
    if (!refusal.misuse.empty()) process().report_misuse(refusal.misuse);
    return refusal.status;
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception&) {
    return CUDA_ERROR_UNKNOWN;
  }
}

}  // namespace

const driver::Table& table() {
  static const driver::Table filled = [] {
    driver::Table entries;
    const auto has_body = [](auto* body) { return body != nullptr; };
#define CU_FUNCTION(need, name, ...) \
  if (has_body(name)) entries.name = entry<name>;
#include "driver/api.def"
    entries.extension = {entry<set_checks>,     fault_report,       kernel_refusal,
                         entry<start_counting>, entry<take_counts>, entry<allow_races>,
                         entry<map_host>,       entry<unmap_host>};
    return entries;
  }();
  return filled;
}

}  // namespace cukiln::cpu
