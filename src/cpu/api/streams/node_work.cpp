#include "cpu/api/streams/node_work.hpp"

#include "cpu/api/streams/host_work.hpp"
#include "cpu/api/work.hpp"

namespace cukiln::cpu {
namespace {

/// Far more than any program needs, and few enough to make at once.
constexpr unsigned max_switch_bodies = 1 << 20;

std::shared_ptr<Context> context_of(CUcontext handle) {
  return handle ? object_of<Context>(handle, CUDA_ERROR_INVALID_CONTEXT) : healthy_context();
}

}  // namespace

KernelWork kernel_work(const CUDA_KERNEL_NODE_PARAMS& node) {
  const CUfunction function = node.func ? node.func : reinterpret_cast<CUfunction>(node.kern);
  require(function != nullptr);
  KernelWork kernel{describe_launch(function, node, node.kernelParams, node.extra), function};
  const CUresult status = kernel.launch.validate();
  // It has no attributes yet, so it may still lack its cluster.
  if (status != CUDA_ERROR_INVALID_CLUSTER_SIZE) require_success(status);
  return kernel;
}

CUDA_MEMCPY3D copy_work(const CUDA_MEMCPY3D& copy, CUcontext context) {
  require(copy.WidthInBytes > 0 && copy.Height > 0 && copy.Depth > 0);
  prepare_copy(context_of(context), copy);  // Validates.
  return copy;
}

CUDA_MEMSET_NODE_PARAMS fill_work(const CUDA_MEMSET_NODE_PARAMS& fill, CUcontext context) {
  require(fill.width > 0 && fill.height > 0);
  prepare_fill(context_of(context), fill);  // Validates.
  return fill;
}

CUDA_HOST_NODE_PARAMS host_work(const CUDA_HOST_NODE_PARAMS& call) {
  require(call.fn != nullptr);
  return call;
}

MemoryOperations batch_work(const CUDA_BATCH_MEM_OP_NODE_PARAMS& batch) {
  const auto operations = listed(batch.paramArray, batch.count);
  require(batch.flags == 0);
  prepare_operations(context_of(batch.ctx), operations);  // Validates.
  return {batch.ctx, {operations.begin(), operations.end()}};
}

Subgraphs child_work(CUgraph child) {
  const GraphsLock lock;
  require(!graph_of(child).has_state(), CUDA_ERROR_NOT_SUPPORTED);
  return {{graph_of(child).copy()}};
}

Subgraphs conditional_work(const CUDA_CONDITIONAL_NODE_PARAMS& node) {
  Subgraphs work{{}, Condition::find(node.handle), node.type};
  constexpr std::array<unsigned, 3> max_bodies = {2, 1, max_switch_bodies};  // IF, WHILE, SWITCH
  require(work.condition && !work.condition->has_node && node.type < max_bodies.size() &&
          node.size > 0 && node.size <= max_bodies[node.type]);
  work.bodies.assign(node.size, std::make_shared<Graph>());
  return work;
}

AllocationWork allocation_work(const CUDA_MEM_ALLOC_NODE_PARAMS& parameters) {
  const CUmemPoolProps& properties = parameters.poolProps;
  require(parameters.bytesize > 0 && properties.allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
          properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  require(properties.handleTypes == 0, CUDA_ERROR_NOT_SUPPORTED);
  require_device(properties.location.id);
  const auto grants = listed(parameters.accessDescs, parameters.accessDescCount);
  for (const auto& [location, flags] : grants) {
    require_device(location.id);
    require(flags <= CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    // The graphs of a device share one pool, so a peer that may reach one allocation reaches all.
    if (flags != CU_MEM_ACCESS_FLAGS_PROT_NONE)
      graph_pool(properties.location.id).set_access(location.id, flags);
  }
  return {GraphAllocation::reserve(*healthy_context(), parameters.bytesize, properties.location.id),
          properties,
          {grants.begin(), grants.end()}};
}

FreeWork free_work(Address address) {
  FreeWork work{GraphAllocation::at(address)};
  require(work.memory != nullptr);
  return work;
}

}  // namespace cukiln::cpu
