// The functions that take a node of any type, and the conditions of conditional nodes.

#include "cpu/api/streams/node_work.hpp"
#include "driver/node_parameters.hpp"

namespace cukiln::cpu {
namespace {

using driver::member_of;

/// The member of CUgraphNodeParams for a child graph.
struct ChildGraph {
  CUgraph graph;
  unsigned ownership;
};

/// For the types of node whose parameters can change.
NodeWork changeable_work(const CUgraphNodeParams& node) {
  require(node.reserved0 == decltype(node.reserved0){});
  switch (node.type) {
    case CU_GRAPH_NODE_TYPE_EMPTY: return NoWork{};
    case CU_GRAPH_NODE_TYPE_KERNEL: return kernel_work(member_of<CUDA_KERNEL_NODE_PARAMS>(node));
    case CU_GRAPH_NODE_TYPE_MEMCPY: {
      const auto copy = member_of<CUDA_MEMCPY_NODE_PARAMS>(node);
      return copy_work(copy.copyParams, copy.copyCtx);
    }
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      const auto [fill, context] = member_of<driver::FillInContext>(node);
      return fill_work(fill, context);
    }
    case CU_GRAPH_NODE_TYPE_HOST: return host_work(member_of<CUDA_HOST_NODE_PARAMS>(node));
    case CU_GRAPH_NODE_TYPE_GRAPH: return child_work(member_of<ChildGraph>(node).graph);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return event_work<WaitWork>(member_of<CUevent>(node));
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return event_work<RecordWork>(member_of<CUevent>(node));
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return batch_work(member_of<CUDA_BATCH_MEM_OP_NODE_PARAMS>(node));
    default:
      throw Refusal{node.type <= CU_GRAPH_NODE_TYPE_CONDITIONAL ? CUDA_ERROR_NOT_SUPPORTED
                                                                : CUDA_ERROR_INVALID_VALUE};
  }
}

/// The child itself becomes the node's, so it may allocate. It must not be around its parent.
Subgraphs moved_child_work(CUgraph child, CUgraph parent) {
  const Graph* outermost = &graph_of(parent);
  while (outermost->parent) outermost = &owner_of(outermost->parent);
  const std::shared_ptr<Graph> body = object_of<Graph>(child, CUDA_ERROR_INVALID_VALUE);
  require(!body->parent && body.get() != outermost);
  return {.bodies = {body}, .handles = {child}};
}

}  // namespace

void cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                       const CUgraphEdgeData* data, std::size_t count,
                       CUgraphNodeParams* parameters) {
  const GraphsLock lock;
  require(node != nullptr && parameters != nullptr);
  const auto add_work = [&](NodeWork work) {
    *node = add_node(graph, {listed(dependencies, count), data}, std::move(work));
  };
  const CUgraphNodeType type = parameters->type;
  if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
    add_work(conditional_work(parameters->conditional));
    Subgraphs& added = work_of<Subgraphs>(*node);
    added.condition->has_node = true;
    parameters->conditional.phGraph_out = added.handles.data();
  } else if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
    auto allocation = member_of<CUDA_MEM_ALLOC_NODE_PARAMS>(*parameters);
    add_work(allocation_work(allocation));
    allocation.dptr = work_of<AllocationWork>(*node).memory->address;
    driver::set_member(*parameters, allocation);
  } else if (type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    add_work(free_work(member_of<Address>(*parameters)));
  } else if (const auto [child, ownership] = member_of<ChildGraph>(*parameters);
             type == CU_GRAPH_NODE_TYPE_GRAPH && ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE) {
    add_work(moved_child_work(child, graph));
  } else {
    add_work(changeable_work(*parameters));
  }
}

void cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                    std::size_t count, CUgraphNodeParams* parameters) {
  cuGraphAddNode_v2(node, graph, dependencies, nullptr, count, parameters);
}

void cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* parameters) {
  set_work(node, changeable_work(out(parameters)));
}

void cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams* parameters) {
  set_executable_work(exec, node, changeable_work(out(parameters)));
}

void cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph_handle,
                                    CUcontext context, unsigned initial, unsigned flags) {
  const GraphsLock lock;
  require(handle != nullptr && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
  object_of<Context>(context, CUDA_ERROR_INVALID_CONTEXT);
  Graph& graph = graph_of(graph_handle);
  graph.conditions.push_back(Condition::make(flags != 0 ? std::optional(initial) : std::nullopt));
  *handle = graph.conditions.back()->handle;
}

}  // namespace cukiln::cpu
