#include "shim/libcudart/streams/node_conversions.hpp"

#include "driver/node_parameters.hpp"
#include "shim/libcudart/memory/conversions.hpp"
#include "shim/libcudart/memory/copy_description.hpp"

namespace cukiln::shim {
namespace {

cudaMemcpyKind direction_of(const CUDA_MEMCPY3D& copy) {
  if (copy.srcMemoryType == CU_MEMORYTYPE_UNIFIED || copy.dstMemoryType == CU_MEMORYTYPE_UNIFIED)
    return cudaMemcpyDefault;
  const bool is_to_host = copy.dstMemoryType == CU_MEMORYTYPE_HOST;
  if (copy.srcMemoryType == CU_MEMORYTYPE_HOST)
    return is_to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return is_to_host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

/// An array's columns are counted in elements, and other memory's in bytes.
std::tuple<CUarray, cudaPos, cudaPitchedPtr> runtime_end(const driver::CopyEnd& end) {
  const auto [x, y, z] = end.offset;
  if (end.type == CU_MEMORYTYPE_ARRAY) return {end.array, {x / element_bytes(end.array), y, z}, {}};
  return {nullptr, {x, y, z}, {reinterpret_cast<void*>(end.address), end.pitch, 0, end.height}};
}

}  // namespace

CUDA_KERNEL_NODE_PARAMS driver_form(const cudaKernelNodeParams& launch) {
  const auto& [entry, grid, block, shared_bytes, arguments, extra] = launch;
  return {function_of(entry), grid.x,    grid.y, grid.z, block.x, block.y, block.z,
          shared_bytes,       arguments, extra};
}

cudaKernelNodeParams runtime_form(const CUDA_KERNEL_NODE_PARAMS& launch) {
  return {const_cast<void*>(entry_of(launch.func)),
          {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
          {launch.blockDimX, launch.blockDimY, launch.blockDimZ},
          launch.sharedMemBytes,
          launch.kernelParams,
          launch.extra};
}

cudaMemcpy3DParms runtime_form(const CUDA_MEMCPY3D& copy) {
  cudaMemcpy3DParms given{.kind = direction_of(copy)};
  std::tie(given.srcArray, given.srcPos, given.srcPtr) = runtime_end(driver::source_of(copy));
  std::tie(given.dstArray, given.dstPos, given.dstPtr) = runtime_end(driver::destination_of(copy));
  const CUarray array = given.srcArray ? given.srcArray : given.dstArray;
  given.extent = {copy.WidthInBytes / (array ? element_bytes(array) : 1), copy.Height, copy.Depth};
  return given;
}

CUgraphNodeParams driver_form(CUgraphNodeParams node) {
  using driver::member_of, driver::set_member;
  if (node.type == CU_GRAPH_NODE_TYPE_KERNEL)
    set_member(node, driver_form(member_of<cudaKernelNodeParams>(node)));
  if (node.type == CU_GRAPH_NODE_TYPE_MEMSET)
    set_member(node,
               driver::FillInContext{member_of<CUDA_MEMSET_NODE_PARAMS>(node), current_context()});
  if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    const auto copy = member_of<cudaMemcpyNodeParams>(node);
    set_member(node, CUDA_MEMCPY_NODE_PARAMS{copy.flags, 0, current_context(),
                                             describe_copy(copy.copyParams)});
  }
  return node;
}

void add_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
              const CUgraphEdgeData* data, std::size_t count, CUgraphNodeParams* parameters) {
  CUgraphNodeParams converted = driver_form(out(parameters));
  cuGraphAddNode_v2(node, graph, dependencies, data, count, &converted);
  // These two have outputs.
  if (converted.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ||
      converted.type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
    *parameters = converted;
}

}  // namespace cukiln::shim
