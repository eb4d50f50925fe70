// Converts the parameters of nodes to the driver's, and back.
#pragma once

#include "shim/libcudart/runtime.hpp"

namespace cukiln::shim {

CUDA_KERNEL_NODE_PARAMS driver_form(const cudaKernelNodeParams& launch);
cudaKernelNodeParams runtime_form(const CUDA_KERNEL_NODE_PARAMS& launch);
cudaMemcpy3DParms runtime_form(const CUDA_MEMCPY3D& copy);

/// The runtime's cudaGraphNodeParams is a CUgraphNodeParams but for some members of its union.
CUgraphNodeParams driver_form(CUgraphNodeParams node);

/// cudaGraphAddNode, with edge data.
void add_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
              const CUgraphEdgeData* data, std::size_t count, CUgraphNodeParams* parameters);

}  // namespace cukiln::shim
