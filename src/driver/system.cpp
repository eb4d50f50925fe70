#include "driver/system.hpp"

#include <cukiln/error.hpp>

#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/shared_library.hpp"

namespace cukiln {
namespace driver {
namespace {

constexpr const char* library_name = "libcuda.so.1";
constexpr int oldest_driver = 12000;

/// Returns the first required symbol that is missing, or null.
const char* fill(Table& table, const SharedLibrary& library) {
  const char* missing = nullptr;
  const auto find = [&]<class Function>(Function*& entry, const char* symbol,
                                        std::string_view need) {
    if (Function* found = nullptr; library.find(found, symbol)) {
      entry = found;
    } else if (need == "required" && missing == nullptr) {
      missing = symbol;
    }
  };
#define CU_FUNCTION(need, name, suffix, ...) find(table.name, #name #suffix, #need);
#include "driver/api.def"
  return missing;
}

std::string cure_for_start(CUresult status) {
  if (status == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH) {
    return "The driver's library and its kernel module differ, as after an update: reboot.";
  }
  return "Check that nvidia-smi works, or set CUKILN_DEVICE=cpu.";
}

}  // namespace

System load_system(const std::string& name) {
  System result;
  const auto unusable = [&](bool is_broken, std::string problem) {
    result.info.is_broken = is_broken;
    result.info.problem = std::move(problem);
    return result;
  };
  const SharedLibrary library(name);
  if (!library && library.is_absent()) {
    return unusable(false, formatted("there is no NVIDIA driver: {} is not in LD_LIBRARY_PATH, the "
                                     "loader's cache or the system's library folders",
                                     name));
  }
  if (!library) return unusable(true, "the NVIDIA driver does not load: " + library.error());
  result.info.library = library.path();

  Table& table = result.table;
  const char* missing = fill(table, library);
  int version = 0;
  result.status = table.cuDriverGetVersion(&version);
  if (result.status == CUDA_ERROR_STUB_LIBRARY) {
    return unusable(true, formatted("{} is the toolkit's stub, not the driver: take its folder out "
                                    "of LD_LIBRARY_PATH",
                                    library.path()));
  }
  if (version != 0 && version < oldest_driver) {
    return unusable(true, formatted("the NVIDIA driver is for CUDA {}, and cukiln needs {} or "
                                    "later: update the driver, or set CUKILN_DEVICE=cpu",
                                    version_name(version), version_name(oldest_driver)));
  }
  if (missing != nullptr) return unusable(true, formatted("{} lacks {}", library.path(), missing));
  result.info.version = version_name(version);

  result.status = table.cuInit(0);
  if (result.status == CUDA_SUCCESS) result.status = table.cuDeviceGetCount(&result.gpu_count);
  if (result.status != CUDA_SUCCESS && result.status != CUDA_ERROR_NO_DEVICE) {
    return unusable(true, formatted("the NVIDIA driver does not start: {}. {}",
                                    describe(table, result.status), cure_for_start(result.status)));
  }
  if (result.gpu_count == 0) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return unusable(false,
                    formatted("the NVIDIA driver sees no GPU{}",
                              visible ? formatted(" (CUDA_VISIBLE_DEVICES={})", visible) : ""));
  }
  return result;
}

const Table& System::usable_table() const {
  if (!info.problem.empty()) throw DeviceError(info.problem, {.status = static_cast<int>(status)});
  if (witness.has_forked()) throw_forked();
  return table;
}

const System& system() {
  static const Immortal<System> loaded(load_system(library_name));
  return *loaded;
}

int installed_version() {
  static const int version = [] {
    const SharedLibrary library(library_name);
    decltype(Table::cuDriverGetVersion) get_version = nullptr;
    int result = 0;
    if (library && library.find(get_version, "cuDriverGetVersion")) get_version(&result);
    return result;
  }();
  return version;
}

std::string version_name(int version) {
  return formatted("{}.{}", version / 1000, version % 1000 / 10);
}

void throw_forked() {
  throw DeviceError(
      "the device was opened before fork(), and a child process cannot use it: fork before the "
      "first use of a device, or start the child with exec",
      {.status = static_cast<int>(CUDA_ERROR_NOT_INITIALIZED)});
}

}  // namespace driver

DriverInfo driver_info() { return driver::system().info; }

}  // namespace cukiln
