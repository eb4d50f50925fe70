// Gives back each type of node's parameters. Arrays in them last until the node changes.

#include "cpu/api/streams/graphs.hpp"

namespace cukiln::cpu {

void cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* parameters) {
  const GraphsLock lock;
  KernelWork& kernel = work_of<KernelWork>(node);
  Launch& launch = kernel.launch;
  kernel.arguments.clear();
  for (const Field& field : launch.decoded().parameters)
    kernel.arguments.push_back(launch.parameters.data() + field.offset);
  out(parameters) = {.func = kernel.function,
                     .gridDimX = launch.grid[0],
                     .gridDimY = launch.grid[1],
                     .gridDimZ = launch.grid[2],
                     .blockDimX = launch.block[0],
                     .blockDimY = launch.block[1],
                     .blockDimZ = launch.block[2],
                     .sharedMemBytes = static_cast<unsigned>(launch.dynamic_shared_bytes),
                     .kernelParams = kernel.arguments.data(),
                     .ctx = launch.context->handle};
}

void cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
  const GraphsLock lock;
  out(copy) = work_of<CUDA_MEMCPY3D>(node);
}

void cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill) {
  const GraphsLock lock;
  out(fill) = work_of<CUDA_MEMSET_NODE_PARAMS>(node);
}

void cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* call) {
  const GraphsLock lock;
  out(call) = work_of<CUDA_HOST_NODE_PARAMS>(node);
}

void cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  const GraphsLock lock;
  auto& [context, operations] = work_of<MemoryOperations>(node);
  out(batch) = {context, static_cast<unsigned>(operations.size()), operations.data()};
}

void cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  const GraphsLock lock;
  out(event) = work_of<RecordWork>(node).handle;
}

void cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  const GraphsLock lock;
  out(event) = work_of<WaitWork>(node).handle;
}

void cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* graph) {
  const GraphsLock lock;
  const Subgraphs& child = work_of<Subgraphs>(node);
  require(!child.condition);
  out(graph) = child.handles.front();
}

void cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  const GraphsLock lock;
  const auto& [memory, properties, grants] = work_of<AllocationWork>(node);
  out(allocation) = {properties, grants.data(), grants.size(), memory->size, memory->address};
}

void cuGraphMemFreeNodeGetParams(CUgraphNode node, Address* address) {
  const GraphsLock lock;
  out(address) = work_of<FreeWork>(node).memory->address;
}

}  // namespace cukiln::cpu
