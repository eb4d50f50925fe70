// The functions that take edge data: in CUDA 12 under a versioned name, and in 13 under the plain
// one.

#include "shim/libcudart/runtime.hpp"
#include "shim/libcudart/streams/node_conversions.hpp"

namespace cukiln::shim {

#if CUDART_MAJOR == 12
CUDART_FORWARD(cudaGraphGetEdges, cuGraphGetEdges, CUgraph, CUgraphNode*, CUgraphNode*,
               std::size_t*)
CUDART_FORWARD(cudaGraphGetEdges_v2, cuGraphGetEdges_v2, CUgraph, CUgraphNode*, CUgraphNode*,
               CUgraphEdgeData*, std::size_t*)
CUDART_FORWARD(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies, CUgraphNode, CUgraphNode*,
               std::size_t*)
CUDART_FORWARD(cudaGraphNodeGetDependencies_v2, cuGraphNodeGetDependencies_v2, CUgraphNode,
               CUgraphNode*, CUgraphEdgeData*, std::size_t*)
CUDART_FORWARD(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes, CUgraphNode,
               CUgraphNode*, std::size_t*)
CUDART_FORWARD(cudaGraphNodeGetDependentNodes_v2, cuGraphNodeGetDependentNodes_v2, CUgraphNode,
               CUgraphNode*, CUgraphEdgeData*, std::size_t*)
CUDART_FORWARD(cudaGraphRemoveDependencies, cuGraphRemoveDependencies, CUgraph, const CUgraphNode*,
               const CUgraphNode*, std::size_t)
CUDART_FORWARD(cudaGraphRemoveDependencies_v2, cuGraphRemoveDependencies_v2, CUgraph,
               const CUgraphNode*, const CUgraphNode*, const CUgraphEdgeData*, std::size_t)
CUDART_FORWARD(cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies, CUstream,
               CUgraphNode*, std::size_t, unsigned)
CUDART_FORWARD(cudaStreamUpdateCaptureDependencies_v2, cuStreamUpdateCaptureDependencies_v2,
               CUstream, CUgraphNode*, const CUgraphEdgeData*, std::size_t, unsigned)
CUDART_FORWARD(cudaGraphAddDependencies_v2, cuGraphAddDependencies, CUgraph, const CUgraphNode*,
               const CUgraphNode*, const CUgraphEdgeData*, std::size_t)
CUDART_FORWARD(cudaGraphAddNode_v2, add_node, CUgraphNode*, CUgraph, const CUgraphNode*,
               const CUgraphEdgeData*, std::size_t, CUgraphNodeParams*)
CUDART_FORWARD(cudaStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo, CUstream,
               CUstreamCaptureStatus*, std::uint64_t*, CUgraph*, const CUgraphNode**, std::size_t*)
CUDART_FORWARD(cudaStreamGetCaptureInfo_v3, cuStreamGetCaptureInfo_v3, CUstream,
               CUstreamCaptureStatus*, std::uint64_t*, CUgraph*, const CUgraphNode**,
               const CUgraphEdgeData**, std::size_t*)
CUDART_FORWARD(cudaEventElapsedTime_v2, cuEventElapsedTime_v2, float*, CUevent, CUevent)

CUDART_FUNCTION(cudaGraphAddDependencies, CUgraph graph, const CUgraphNode* from,
                const CUgraphNode* to, std::size_t count) {
  cuGraphAddDependencies(graph, from, to, nullptr, count);
}

CUDART_FUNCTION(cudaGraphAddNode, CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                std::size_t count, CUgraphNodeParams* parameters) {
  add_node(node, graph, dependencies, nullptr, count, parameters);
}

CUDART_FUNCTION(cudaStreamGetCaptureInfo, CUstream stream, CUstreamCaptureStatus* status,
                std::uint64_t* id) {
  cuStreamGetCaptureInfo(stream, status, id, nullptr, nullptr, nullptr);
}
#else
CUDART_FORWARD(cudaGraphGetEdges, cuGraphGetEdges_v2, CUgraph, CUgraphNode*, CUgraphNode*,
               CUgraphEdgeData*, std::size_t*)
CUDART_FORWARD(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2, CUgraphNode,
               CUgraphNode*, CUgraphEdgeData*, std::size_t*)
CUDART_FORWARD(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2, CUgraphNode,
               CUgraphNode*, CUgraphEdgeData*, std::size_t*)
CUDART_FORWARD(cudaGraphRemoveDependencies, cuGraphRemoveDependencies_v2, CUgraph,
               const CUgraphNode*, const CUgraphNode*, const CUgraphEdgeData*, std::size_t)
CUDART_FORWARD(cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies_v2, CUstream,
               CUgraphNode*, const CUgraphEdgeData*, std::size_t, unsigned)
CUDART_FORWARD(cudaGraphAddDependencies, cuGraphAddDependencies, CUgraph, const CUgraphNode*,
               const CUgraphNode*, const CUgraphEdgeData*, std::size_t)
CUDART_FORWARD(cudaGraphAddNode, add_node, CUgraphNode*, CUgraph, const CUgraphNode*,
               const CUgraphEdgeData*, std::size_t, CUgraphNodeParams*)
CUDART_FORWARD(cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo_v3, CUstream,
               CUstreamCaptureStatus*, std::uint64_t*, CUgraph*, const CUgraphNode**,
               const CUgraphEdgeData**, std::size_t*)
#endif

}  // namespace cukiln::shim
