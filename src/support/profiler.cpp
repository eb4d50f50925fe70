// NVTX has no library to link. A profiler names its injection library in the environment; that
// library asks us for function tables, and writes its function pointers into them.

#include "support/profiler.hpp"

#include <array>
#include <cstdint>

#include "support/format.hpp"
#include "support/nvtx.hpp"
#include "support/process.hpp"
#include "support/shared_library.hpp"

namespace cukiln {
namespace {

std::array<std::array<nvtx::Slot, nvtx::slot_count>, nvtx::module_count> nvtx_functions;

int get_nvtx_module(unsigned module, nvtx::Slot*** table, unsigned* size) {
  static std::array<std::array<nvtx::Slot*, nvtx::slot_count + 1>, nvtx::module_count> tables;
  if (module == 0 || module >= nvtx::module_count) return 0;
  for (unsigned i = 1; i < nvtx::slot_count; ++i) tables[module][i] = &nvtx_functions[module][i];
  if (table != nullptr) *table = tables[module].data();
  if (size != nullptr) *size = nvtx::slot_count;
  return 1;
}

const void* get_nvtx_export(std::uint32_t id) {
  static constexpr nvtx::Callbacks callbacks{sizeof callbacks, get_nvtx_module};
  static constexpr nvtx::VersionInfo version{sizeof version, nvtx::version, 0,
                                             [](std::uint32_t) {}};
  if (id == nvtx::callbacks_id) return &callbacks;
  return id == nvtx::version_info_id ? &version : nullptr;
}

}  // namespace

ProfilerRange::Hooks ProfilerRange::attach() {
  const auto path = environment("NVTX_INJECTION64_PATH");
  if (!path) return {};
  const SharedLibrary profiler(*path);
  int (*start)(decltype(&get_nvtx_export)) = nullptr;
  if (!profiler || !profiler.find(start, "InitializeInjectionNvtx2") ||
      start(get_nvtx_export) == 0) {
    return {};
  }
  const auto& core = nvtx_functions[nvtx::module_core];
  return {reinterpret_cast<int (*)(const char*)>(core[nvtx::range_push_a]),
          reinterpret_cast<int (*)()>(core[nvtx::range_pop])};
}

void ProfilerRange::begin(const char* action, const std::string& subject) {
  hooks().push(formatted("cukiln {} {}", action, subject).c_str());
  pop_ = hooks().pop;
}

}  // namespace cukiln
