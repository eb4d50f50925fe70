#pragma once

// Makes the work of each type of node from the program's parameters, or throws `Refusal`.

#include "cpu/api/streams/event.hpp"

namespace cukiln::cpu {

KernelWork kernel_work(const CUDA_KERNEL_NODE_PARAMS& node);
/// Here and below, a null context means the current one.
CUDA_MEMCPY3D copy_work(const CUDA_MEMCPY3D& copy, CUcontext context);
CUDA_MEMSET_NODE_PARAMS fill_work(const CUDA_MEMSET_NODE_PARAMS& fill, CUcontext context);
CUDA_HOST_NODE_PARAMS host_work(const CUDA_HOST_NODE_PARAMS& call);
MemoryOperations batch_work(const CUDA_BATCH_MEM_OP_NODE_PARAMS& batch);
Subgraphs child_work(CUgraph child);
Subgraphs conditional_work(const CUDA_CONDITIONAL_NODE_PARAMS& node);
AllocationWork allocation_work(const CUDA_MEM_ALLOC_NODE_PARAMS& parameters);
FreeWork free_work(Address address);

template <class Work>
Work event_work(CUevent handle) {
  return {handle, object_of<Event>(handle, CUDA_ERROR_INVALID_VALUE)};
}

}  // namespace cukiln::cpu
