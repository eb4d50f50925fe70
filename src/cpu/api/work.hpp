#pragma once

// Validates the parameters of launches, copies and memsets, and builds work for streams and graphs.

#include "cpu/api/handles.hpp"
#include "cpu/execute/launch.hpp"
#include "cpu/memory/transfer.hpp"

namespace cukiln::cpu {

/// The parameters come from `pointers` or `extra`, as `cuLaunchKernel` takes them.
Launch describe_launch(CUfunction function, const Dimensions& grid, const Dimensions& block,
                       unsigned shared_bytes, void** pointers, void** extra);

/// The same for a CUlaunchConfig or a CUDA_KERNEL_NODE_PARAMS.
Launch describe_launch(CUfunction function, const auto& shape, void** pointers, void** extra) {
  return describe_launch(function, {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                         {shape.blockDimX, shape.blockDimY, shape.blockDimZ}, shape.sharedMemBytes,
                         pointers, extra);
}
void apply_attribute(Launch& launch, CUlaunchAttributeID id, const CUlaunchAttributeValue& value);

/// Calls a host function in its turn, unless the context has faulted.
TaskPointer prepare_call(std::shared_ptr<Context> context, const CUDA_HOST_NODE_PARAMS& call);

struct PreparedCopy {
  TaskPointer task;
  Area to{}, from{};
};

PreparedCopy prepare_copy(std::shared_ptr<Context> context, const CUDA_MEMCPY3D& copy);
TaskPointer prepare_fill(std::shared_ptr<Context> context, const CUDA_MEMSET_NODE_PARAMS& fill);

}  // namespace cukiln::cpu
