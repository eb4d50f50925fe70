// Other versions of the functions for modules and kernels, and the launches of CUDA 3.

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "shim/libcuda/version.hpp"
#include "support/immortal.hpp"

namespace cukiln::shim {
namespace {

/// What a program sets on a kernel, piece by piece, before cuLaunchGrid.
struct PendingLaunch {
  std::array<int, 3> block{1, 1, 1};
  unsigned shared_bytes = 0;
  std::size_t parameter_bytes = 0;
  std::array<char, 4096> parameters{};
};

void with_pending_launch(CUfunction function, const std::function<void(PendingLaunch&)>& use) {
  static const Immortal<std::mutex> mutex;
  static const Immortal<std::map<CUfunction, PendingLaunch>> launches;
  CUmodule module = nullptr;
  cuFuncGetModule(&module, function);
  const std::lock_guard lock(*mutex);
  use((*launches)[function]);
}

}  // namespace

CUDA_VERSION_OF(cuModuleLoadData, CUmodule* module, const void* image) {
  cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUDA_VERSION_OF(cuModuleLoadFatBinary, CUmodule* module, const void* fatbin) {
  cuModuleLoadData_body(module, fatbin);
}

CUDA_VERSION_OF(cuLinkCreate, unsigned count, CUjit_option* keys, void** values,
                CUlinkState* link) {
  cuLinkCreate(count, keys, values, link);
}

CUDA_VERSION_OF(cuLinkAddData, CUlinkState link, CUjitInputType type, void* bytes, std::size_t size,
                const char* name, unsigned count, CUjit_option* keys, void** values) {
  cuLinkAddData(link, type, bytes, size, name, count, keys, values);
}

CUDA_VERSION_OF(cuLinkAddFile, CUlinkState link, CUjitInputType type, const char* path,
                unsigned count, CUjit_option* keys, void** values) {
  cuLinkAddFile(link, type, path, count, keys, values);
}

// A kernel is loaded as its handle is made.
CUDA_VERSION_OF(cuFuncLoad, CUfunction function) {
  CUmodule module = nullptr;
  cuFuncGetModule(&module, function);
}

CUDA_VERSION_OF(cuFuncIsLoaded, int* is_loaded, CUfunction function) {
  cuFuncLoad_body(function);
  out(is_loaded) = 1;
}

CUDA_VERSION_OF(cuOccupancyMaxPotentialBlockSize, int* grid, int* block, CUfunction function,
                CUoccupancyB2DSize shared_bytes_for, std::size_t shared_bytes, int limit) {
  cuOccupancyMaxPotentialBlockSizeWithFlags(grid, block, function, shared_bytes_for, shared_bytes,
                                            limit, 0);
}

CUDA_VERSION_OF(cuFuncSetBlockShape, CUfunction function, int x, int y, int z) {
  require(std::min({x, y, z}) > 0);
  with_pending_launch(function, [&](PendingLaunch& launch) { launch.block = {x, y, z}; });
}

CUDA_VERSION_OF(cuFuncSetSharedSize, CUfunction function, unsigned bytes) {
  with_pending_launch(function, [&](PendingLaunch& launch) { launch.shared_bytes = bytes; });
}

CUDA_VERSION_OF(cuParamSetSize, CUfunction function, unsigned bytes) {
  with_pending_launch(function, [&](PendingLaunch& launch) {
    require(bytes <= launch.parameters.size());
    launch.parameter_bytes = bytes;
  });
}

CUDA_VERSION_OF(cuParamSetv, CUfunction function, int offset, void* value, unsigned bytes) {
  with_pending_launch(function, [&](PendingLaunch& launch) {
    require(value && offset >= 0 && offset + std::size_t{bytes} <= launch.parameters.size());
    std::copy_n(static_cast<const char*>(value), bytes, launch.parameters.begin() + offset);
  });
}

CUDA_VERSION_OF(cuParamSeti, CUfunction function, int offset, unsigned value) {
  cuParamSetv_body(function, offset, &value, sizeof value);
}

CUDA_VERSION_OF(cuParamSetf, CUfunction function, int offset, float value) {
  cuParamSetv_body(function, offset, &value, sizeof value);
}

CUDA_VERSION_OF(cuLaunchGridAsync, CUfunction function, int width, int height, CUstream stream) {
  PendingLaunch launch;
  with_pending_launch(function, [&](const PendingLaunch& pending) { launch = pending; });
  // The keys are CU_LAUNCH_PARAM_BUFFER_POINTER and CU_LAUNCH_PARAM_BUFFER_SIZE.
  std::array<void*, 5> extra{reinterpret_cast<void*>(1), launch.parameters.data(),
                             reinterpret_cast<void*>(2), &launch.parameter_bytes, nullptr};
  const auto [x, y, z] = launch.block;
  cuLaunchKernel(function, width, height, 1, x, y, z, launch.shared_bytes, stream, nullptr,
                 extra.data());
}

CUDA_VERSION_OF(cuLaunchGrid, CUfunction function, int width, int height) {
  cuLaunchGridAsync_body(function, width, height, nullptr);
}

CUDA_VERSION_OF(cuLaunch, CUfunction function) { cuLaunchGrid_body(function, 1, 1); }

}  // namespace cukiln::shim
