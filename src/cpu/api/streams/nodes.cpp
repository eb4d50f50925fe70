// Each type of node: how it is added, and how it is changed in a graph or in an executable one.

#include "cpu/api/streams/node_work.hpp"

namespace cukiln::cpu {
namespace {

void add(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, std::size_t count,
         NodeWork work) {
  const GraphsLock lock;
  require(node != nullptr);
  *node = add_node(graph, {listed(dependencies, count)}, std::move(work));
}

}  // namespace

void cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                         std::size_t count) {
  add(node, graph, dependencies, count, NoWork{});
}

void cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                          std::size_t count, const CUDA_KERNEL_NODE_PARAMS* launch) {
  add(node, graph, dependencies, count, kernel_work(out(launch)));
}

void cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch) {
  set_work(node, kernel_work(out(launch)));
}

void cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                    const CUDA_KERNEL_NODE_PARAMS* launch) {
  set_executable_work(exec, node, kernel_work(out(launch)));
}

void cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                          std::size_t count, const CUDA_MEMCPY3D* copy, CUcontext context) {
  add(node, graph, dependencies, count, copy_work(out(copy), context));
}

void cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  set_work(node, copy_work(out(copy), nullptr));
}

void cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D* copy,
                                    CUcontext context) {
  set_executable_work(exec, node, copy_work(out(copy), context));
}

void cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                          std::size_t count, const CUDA_MEMSET_NODE_PARAMS* fill,
                          CUcontext context) {
  add(node, graph, dependencies, count, fill_work(out(fill), context));
}

void cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  set_work(node, fill_work(out(fill), nullptr));
}

void cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                    const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context) {
  set_executable_work(exec, node, fill_work(out(fill), context));
}

void cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                        std::size_t count, const CUDA_HOST_NODE_PARAMS* call) {
  add(node, graph, dependencies, count, host_work(out(call)));
}

void cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  set_work(node, host_work(out(call)));
}

void cuGraphExecHostNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                  const CUDA_HOST_NODE_PARAMS* call) {
  set_executable_work(exec, node, host_work(out(call)));
}

void cuGraphAddBatchMemOpNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              std::size_t count, const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  add(node, graph, dependencies, count, batch_work(out(batch)));
}

void cuGraphBatchMemOpNodeSetParams(CUgraphNode node, const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  set_work(node, batch_work(out(batch)));
}

void cuGraphExecBatchMemOpNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  set_executable_work(exec, node, batch_work(out(batch)));
}

void cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                               std::size_t count, CUevent event) {
  add(node, graph, dependencies, count, event_work<RecordWork>(event));
}

void cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  set_work(node, event_work<RecordWork>(event));
}

void cuGraphExecEventRecordNodeSetEvent(CUgraphExec exec, CUgraphNode node, CUevent event) {
  set_executable_work(exec, node, event_work<RecordWork>(event));
}

void cuGraphAddEventWaitNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                             std::size_t count, CUevent event) {
  add(node, graph, dependencies, count, event_work<WaitWork>(event));
}

void cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  set_work(node, event_work<WaitWork>(event));
}

void cuGraphExecEventWaitNodeSetEvent(CUgraphExec exec, CUgraphNode node, CUevent event) {
  set_executable_work(exec, node, event_work<WaitWork>(event));
}

void cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              std::size_t count, CUgraph child) {
  add(node, graph, dependencies, count, child_work(child));
}

void cuGraphExecChildGraphNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraph child) {
  set_executable_work(exec, node, child_work(child));
}

void cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                            std::size_t count, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  const AllocationWork work = allocation_work(out(allocation));
  add(node, graph, dependencies, count, work);
  allocation->dptr = work.memory->address;
}

void cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                           std::size_t count, Address address) {
  add(node, graph, dependencies, count, free_work(address));
}

}  // namespace cukiln::cpu
