// Each type of node.

#include "shim/libcudart/memory/copy_description.hpp"
#include "shim/libcudart/runtime.hpp"
#include "shim/libcudart/streams/node_conversions.hpp"

namespace cukiln::shim {
namespace {

void add_copy(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, std::size_t count,
              const CUDA_MEMCPY3D& copy) {
  cuGraphAddMemcpyNode(node, graph, dependencies, count, &copy, current_context());
}

void set_copy(CUgraphNode node, const CUDA_MEMCPY3D& copy) {
  cuGraphMemcpyNodeSetParams(node, &copy);
}

void set_copy(CUgraphExec exec, CUgraphNode node, const CUDA_MEMCPY3D& copy) {
  cuGraphExecMemcpyNodeSetParams(exec, node, &copy, current_context());
}

}  // namespace

CUDART_FUNCTION(cudaGraphNodeSetParams, CUgraphNode node, CUgraphNodeParams* parameters) {
  CUgraphNodeParams converted = driver_form(out(parameters));
  cuGraphNodeSetParams(node, &converted);
}

CUDART_FUNCTION(cudaGraphExecNodeSetParams, CUgraphExec exec, CUgraphNode node,
                CUgraphNodeParams* parameters) {
  CUgraphNodeParams converted = driver_form(out(parameters));
  cuGraphExecNodeSetParams(exec, node, &converted);
}

// Kernels

CUDART_FUNCTION(cudaGraphAddKernelNode, CUgraphNode* node, CUgraph graph,
                const CUgraphNode* dependencies, std::size_t count,
                const cudaKernelNodeParams* launch) {
  const CUDA_KERNEL_NODE_PARAMS converted = driver_form(out(launch));
  cuGraphAddKernelNode(node, graph, dependencies, count, &converted);
}

CUDART_FUNCTION(cudaGraphKernelNodeSetParams, CUgraphNode node,
                const cudaKernelNodeParams* launch) {
  const CUDA_KERNEL_NODE_PARAMS converted = driver_form(out(launch));
  cuGraphKernelNodeSetParams(node, &converted);
}

CUDART_FUNCTION(cudaGraphExecKernelNodeSetParams, CUgraphExec exec, CUgraphNode node,
                const cudaKernelNodeParams* launch) {
  const CUDA_KERNEL_NODE_PARAMS converted = driver_form(out(launch));
  cuGraphExecKernelNodeSetParams(exec, node, &converted);
}

CUDART_FUNCTION(cudaGraphKernelNodeGetParams, CUgraphNode node, cudaKernelNodeParams* launch) {
  CUDA_KERNEL_NODE_PARAMS kept;
  cuGraphKernelNodeGetParams(node, &kept);
  out(launch) = runtime_form(kept);
}

CUDART_FORWARD(cudaGraphKernelNodeGetAttribute, cuGraphKernelNodeGetAttribute, CUgraphNode,
               CUlaunchAttributeID, CUlaunchAttributeValue*)
CUDART_FORWARD(cudaGraphKernelNodeSetAttribute, cuGraphKernelNodeSetAttribute, CUgraphNode,
               CUlaunchAttributeID, const CUlaunchAttributeValue*)
CUDART_FORWARD(cudaGraphKernelNodeCopyAttributes, cuGraphKernelNodeCopyAttributes, CUgraphNode,
               CUgraphNode)

// Copies

CUDART_FUNCTION(cudaGraphAddMemcpyNode, CUgraphNode* node, CUgraph graph,
                const CUgraphNode* dependencies, std::size_t count, const cudaMemcpy3DParms* copy) {
  add_copy(node, graph, dependencies, count, describe_copy(out(copy)));
}

CUDART_FUNCTION(cudaGraphMemcpyNodeSetParams, CUgraphNode node, const cudaMemcpy3DParms* copy) {
  set_copy(node, describe_copy(out(copy)));
}

CUDART_FUNCTION(cudaGraphExecMemcpyNodeSetParams, CUgraphExec exec, CUgraphNode node,
                const cudaMemcpy3DParms* copy) {
  set_copy(exec, node, describe_copy(out(copy)));
}

CUDART_FUNCTION(cudaGraphAddMemcpyNode1D, CUgraphNode* node, CUgraph graph,
                const CUgraphNode* dependencies, std::size_t count, void* to, const void* from,
                std::size_t size, cudaMemcpyKind kind) {
  add_copy(node, graph, dependencies, count, describe_copy(to, from, size, kind));
}

CUDART_FUNCTION(cudaGraphMemcpyNodeSetParams1D, CUgraphNode node, void* to, const void* from,
                std::size_t size, cudaMemcpyKind kind) {
  set_copy(node, describe_copy(to, from, size, kind));
}

CUDART_FUNCTION(cudaGraphExecMemcpyNodeSetParams1D, CUgraphExec exec, CUgraphNode node, void* to,
                const void* from, std::size_t size, cudaMemcpyKind kind) {
  set_copy(exec, node, describe_copy(to, from, size, kind));
}

CUDART_FUNCTION(cudaGraphAddMemcpyNodeToSymbol, CUgraphNode* node, CUgraph graph,
                const CUgraphNode* dependencies, std::size_t count, const void* symbol,
                const void* from, std::size_t size, std::size_t offset, cudaMemcpyKind kind) {
  add_copy(node, graph, dependencies, count,
           describe_copy_to_symbol(symbol, from, size, offset, kind));
}

CUDART_FUNCTION(cudaGraphMemcpyNodeSetParamsToSymbol, CUgraphNode node, const void* symbol,
                const void* from, std::size_t size, std::size_t offset, cudaMemcpyKind kind) {
  set_copy(node, describe_copy_to_symbol(symbol, from, size, offset, kind));
}

CUDART_FUNCTION(cudaGraphExecMemcpyNodeSetParamsToSymbol, CUgraphExec exec, CUgraphNode node,
                const void* symbol, const void* from, std::size_t size, std::size_t offset,
                cudaMemcpyKind kind) {
  set_copy(exec, node, describe_copy_to_symbol(symbol, from, size, offset, kind));
}

CUDART_FUNCTION(cudaGraphAddMemcpyNodeFromSymbol, CUgraphNode* node, CUgraph graph,
                const CUgraphNode* dependencies, std::size_t count, void* to, const void* symbol,
                std::size_t size, std::size_t offset, cudaMemcpyKind kind) {
  add_copy(node, graph, dependencies, count,
           describe_copy_from_symbol(to, symbol, size, offset, kind));
}

CUDART_FUNCTION(cudaGraphMemcpyNodeSetParamsFromSymbol, CUgraphNode node, void* to,
                const void* symbol, std::size_t size, std::size_t offset, cudaMemcpyKind kind) {
  set_copy(node, describe_copy_from_symbol(to, symbol, size, offset, kind));
}

CUDART_FUNCTION(cudaGraphExecMemcpyNodeSetParamsFromSymbol, CUgraphExec exec, CUgraphNode node,
                void* to, const void* symbol, std::size_t size, std::size_t offset,
                cudaMemcpyKind kind) {
  set_copy(exec, node, describe_copy_from_symbol(to, symbol, size, offset, kind));
}

CUDART_FUNCTION(cudaGraphMemcpyNodeGetParams, CUgraphNode node, cudaMemcpy3DParms* copy) {
  CUDA_MEMCPY3D kept;
  cuGraphMemcpyNodeGetParams(node, &kept);
  out(copy) = runtime_form(kept);
}

// The others

CUDART_FUNCTION(cudaGraphAddMemsetNode, CUgraphNode* node, CUgraph graph,
                const CUgraphNode* dependencies, std::size_t count,
                const CUDA_MEMSET_NODE_PARAMS* fill) {
  cuGraphAddMemsetNode(node, graph, dependencies, count, fill, current_context());
}

CUDART_FUNCTION(cudaGraphExecMemsetNodeSetParams, CUgraphExec exec, CUgraphNode node,
                const CUDA_MEMSET_NODE_PARAMS* fill) {
  cuGraphExecMemsetNodeSetParams(exec, node, fill, current_context());
}

CUDART_FORWARD(cudaGraphMemsetNodeGetParams, cuGraphMemsetNodeGetParams, CUgraphNode,
               CUDA_MEMSET_NODE_PARAMS*)
CUDART_FORWARD(cudaGraphMemsetNodeSetParams, cuGraphMemsetNodeSetParams, CUgraphNode,
               const CUDA_MEMSET_NODE_PARAMS*)
CUDART_FORWARD(cudaGraphAddEmptyNode, cuGraphAddEmptyNode, CUgraphNode*, CUgraph,
               const CUgraphNode*, std::size_t)
CUDART_FORWARD(cudaGraphAddHostNode, cuGraphAddHostNode, CUgraphNode*, CUgraph, const CUgraphNode*,
               std::size_t, const CUDA_HOST_NODE_PARAMS*)
CUDART_FORWARD(cudaGraphHostNodeGetParams, cuGraphHostNodeGetParams, CUgraphNode,
               CUDA_HOST_NODE_PARAMS*)
CUDART_FORWARD(cudaGraphHostNodeSetParams, cuGraphHostNodeSetParams, CUgraphNode,
               const CUDA_HOST_NODE_PARAMS*)
CUDART_FORWARD(cudaGraphExecHostNodeSetParams, cuGraphExecHostNodeSetParams, CUgraphExec,
               CUgraphNode, const CUDA_HOST_NODE_PARAMS*)
CUDART_FORWARD(cudaGraphAddChildGraphNode, cuGraphAddChildGraphNode, CUgraphNode*, CUgraph,
               const CUgraphNode*, std::size_t, CUgraph)
CUDART_FORWARD(cudaGraphChildGraphNodeGetGraph, cuGraphChildGraphNodeGetGraph, CUgraphNode,
               CUgraph*)
CUDART_FORWARD(cudaGraphExecChildGraphNodeSetParams, cuGraphExecChildGraphNodeSetParams,
               CUgraphExec, CUgraphNode, CUgraph)
CUDART_FORWARD(cudaGraphAddEventRecordNode, cuGraphAddEventRecordNode, CUgraphNode*, CUgraph,
               const CUgraphNode*, std::size_t, CUevent)
CUDART_FORWARD(cudaGraphEventRecordNodeGetEvent, cuGraphEventRecordNodeGetEvent, CUgraphNode,
               CUevent*)
CUDART_FORWARD(cudaGraphEventRecordNodeSetEvent, cuGraphEventRecordNodeSetEvent, CUgraphNode,
               CUevent)
CUDART_FORWARD(cudaGraphExecEventRecordNodeSetEvent, cuGraphExecEventRecordNodeSetEvent,
               CUgraphExec, CUgraphNode, CUevent)
CUDART_FORWARD(cudaGraphAddEventWaitNode, cuGraphAddEventWaitNode, CUgraphNode*, CUgraph,
               const CUgraphNode*, std::size_t, CUevent)
CUDART_FORWARD(cudaGraphEventWaitNodeGetEvent, cuGraphEventWaitNodeGetEvent, CUgraphNode, CUevent*)
CUDART_FORWARD(cudaGraphEventWaitNodeSetEvent, cuGraphEventWaitNodeSetEvent, CUgraphNode, CUevent)
CUDART_FORWARD(cudaGraphExecEventWaitNodeSetEvent, cuGraphExecEventWaitNodeSetEvent, CUgraphExec,
               CUgraphNode, CUevent)
CUDART_FORWARD(cudaGraphAddMemAllocNode, cuGraphAddMemAllocNode, CUgraphNode*, CUgraph,
               const CUgraphNode*, std::size_t, CUDA_MEM_ALLOC_NODE_PARAMS*)
CUDART_FORWARD(cudaGraphMemAllocNodeGetParams, cuGraphMemAllocNodeGetParams, CUgraphNode,
               CUDA_MEM_ALLOC_NODE_PARAMS*)

CUDART_FUNCTION(cudaGraphAddMemFreeNode, CUgraphNode* node, CUgraph graph,
                const CUgraphNode* dependencies, std::size_t count, void* memory) {
  cuGraphAddMemFreeNode(node, graph, dependencies, count, reinterpret_cast<CUdeviceptr>(memory));
}

CUDART_FUNCTION(cudaGraphMemFreeNodeGetParams, CUgraphNode node, void* memory) {
  cuGraphMemFreeNodeGetParams(node, static_cast<CUdeviceptr*>(memory));
}

}  // namespace cukiln::shim
