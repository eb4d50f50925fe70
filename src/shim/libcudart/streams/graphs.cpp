// Graphs as wholes: their making, their launches, and what they own.

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {

CUDART_FORWARD(cudaGraphCreate, cuGraphCreate, CUgraph*, unsigned)
CUDART_FORWARD(cudaGraphClone, cuGraphClone, CUgraph*, CUgraph)
CUDART_FORWARD(cudaGraphDestroy, cuGraphDestroy, CUgraph)
CUDART_FORWARD(cudaGraphDebugDotPrint, cuGraphDebugDotPrint, CUgraph, const char*, unsigned)
CUDART_FORWARD(cudaGraphGetNodes, cuGraphGetNodes, CUgraph, CUgraphNode*, std::size_t*)
CUDART_FORWARD(cudaGraphGetRootNodes, cuGraphGetRootNodes, CUgraph, CUgraphNode*, std::size_t*)
CUDART_FORWARD(cudaGraphNodeFindInClone, cuGraphNodeFindInClone, CUgraphNode*, CUgraphNode, CUgraph)
CUDART_FORWARD(cudaGraphNodeGetType, cuGraphNodeGetType, CUgraphNode, CUgraphNodeType*)
CUDART_FORWARD(cudaGraphDestroyNode, cuGraphDestroyNode, CUgraphNode)

CUDART_FUNCTION(cudaGraphConditionalHandleCreate, CUgraphConditionalHandle* handle, CUgraph graph,
                unsigned initial, unsigned flags) {
  cuGraphConditionalHandleCreate(handle, graph, current_context(), initial, flags);
}

CUDART_FORWARD(cudaGraphInstantiate, cuGraphInstantiateWithFlags, CUgraphExec*, CUgraph,
               unsigned long long)
CUDART_FORWARD(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags, CUgraphExec*, CUgraph,
               unsigned long long)
CUDART_FORWARD(cudaGraphInstantiateWithParams, cuGraphInstantiateWithParams, CUgraphExec*, CUgraph,
               CUDA_GRAPH_INSTANTIATE_PARAMS*)
CUDART_FORWARD(cudaGraphExecGetFlags, cuGraphExecGetFlags, CUgraphExec, std::uint64_t*)
CUDART_FORWARD(cudaGraphExecUpdate, cuGraphExecUpdate, CUgraphExec, CUgraph,
               CUgraphExecUpdateResultInfo*)
CUDART_FORWARD(cudaGraphNodeGetEnabled, cuGraphNodeGetEnabled, CUgraphExec, CUgraphNode, unsigned*)
CUDART_FORWARD(cudaGraphNodeSetEnabled, cuGraphNodeSetEnabled, CUgraphExec, CUgraphNode, unsigned)
CUDART_FORWARD(cudaGraphUpload, cuGraphUpload, CUgraphExec, CUstream)
CUDART_FORWARD(cudaGraphLaunch, cuGraphLaunch, CUgraphExec, CUstream)
CUDART_FORWARD(cudaGraphExecDestroy, cuGraphExecDestroy, CUgraphExec)

CUDART_FORWARD(cudaUserObjectCreate, cuUserObjectCreate, CUuserObject*, void*, CUhostFn, unsigned,
               unsigned)
CUDART_FORWARD(cudaUserObjectRetain, cuUserObjectRetain, CUuserObject, unsigned)
CUDART_FORWARD(cudaUserObjectRelease, cuUserObjectRelease, CUuserObject, unsigned)
CUDART_FORWARD(cudaGraphRetainUserObject, cuGraphRetainUserObject, CUgraph, CUuserObject, unsigned,
               unsigned)
CUDART_FORWARD(cudaGraphReleaseUserObject, cuGraphReleaseUserObject, CUgraph, CUuserObject,
               unsigned)
CUDART_FORWARD(cudaDeviceGetGraphMemAttribute, cuDeviceGetGraphMemAttribute, CUdevice,
               CUgraphMem_attribute, void*)
CUDART_FORWARD(cudaDeviceSetGraphMemAttribute, cuDeviceSetGraphMemAttribute, CUdevice,
               CUgraphMem_attribute, void*)
CUDART_FORWARD(cudaDeviceGraphMemTrim, cuDeviceGraphMemTrim, CUdevice)

}  // namespace cukiln::shim
