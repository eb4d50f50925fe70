// CUDA graphs. A node may depend only on nodes that were added before it.

#include <algorithm>
#include <span>

#include "cpu/api/streams/capture.hpp"
#include "cpu/api/work.hpp"

namespace cukiln::cpu {
namespace {

struct GraphExec {
  std::shared_ptr<Graph> graph;
  std::mutex mutex;
  TaskPointer last;  // End of the latest launch. The next launch, on any stream, waits for it.
};

/// The object behind a CUgraphNode.
struct NodeOwner {
  CUgraph graph = nullptr;
  CUgraph body = nullptr;  ///< Of a conditional node.

  ~NodeOwner() {
    if (const auto object = handles::remove(body, &handles::kind<Graph>))
      handles::remove_all_of(object.get());
  }
};

/// The object behind a CUuserObject, whose handle lasts while the program has references to it.
struct UserObject {
  CUhostFn destroy = nullptr;
  void* data = nullptr;
  std::atomic<unsigned> references = 0;

  ~UserObject() { destroy(data); }
};

std::shared_ptr<Graph> graph_of(CUgraph handle) {
  return object_of<Graph>(handle, CUDA_ERROR_INVALID_VALUE);
}

/// The attributes are those of `earlier`. A new node has none yet, so it may still lack its
/// cluster.
Launch launch_from(const CUDA_KERNEL_NODE_PARAMS* node, const Launch& earlier = {}) {
  require(node != nullptr);
  Launch launch = describe_launch(node->func, *node, node->kernelParams, node->extra);
  launch.is_cooperative = earlier.is_cooperative;
  launch.asked_cluster = earlier.asked_cluster;
  const CUresult status = launch.validate();
  if (earlier.kernel || status != CUDA_ERROR_INVALID_CLUSTER_SIZE) require_success(status);
  return launch;
}

template <class Parameters>
const Parameters& given(const Parameters* parameters) {
  require(parameters != nullptr);
  return *parameters;
}

std::span<const CUgraphNode> listed(const CUgraphNode* nodes, std::size_t count) {
  require(nodes != nullptr || count == 0);
  return {nodes, count};
}

}  // namespace

CUgraphNode add_node(CUgraph handle, std::span<const CUgraphNode> dependencies, NodeWork work) {
  const std::shared_ptr<Graph> graph = graph_of(handle);
  const std::lock_guard lock(graph->mutex);
  GraphNode node{nullptr, std::move(work)};
  for (const CUgraphNode earlier : dependencies)
    node.dependencies.push_back(graph->index_of(earlier));
  std::ranges::sort(node.dependencies);
  require(std::ranges::adjacent_find(node.dependencies) == node.dependencies.end());
  const auto owner = std::make_shared<NodeOwner>();
  owner->graph = handle;
  give_handle(&node.handle, owner, graph.get());
  return graph->nodes.emplace_back(std::move(node)).handle;
}

void cuGraphCreate(CUgraph* handle, unsigned flags) {
  require(flags == 0);
  give_handle(handle, std::make_shared<Graph>(), nullptr);
}

void cuGraphDestroy(CUgraph handle) {
  handles::remove_all_of(take_object<Graph>(handle, CUDA_ERROR_INVALID_VALUE).get());
}

void cuGraphGetNodes(CUgraph handle, CUgraphNode* nodes, std::size_t* count) {
  const std::shared_ptr<Graph> graph = graph_of(handle);
  const std::lock_guard lock(graph->mutex);
  const std::size_t room = out(count), size = graph->nodes.size();
  for (std::size_t i = 0; nodes != nullptr && i < room; ++i) {
    nodes[i] = i < size ? graph->nodes[i].handle : nullptr;
  }
  *count = nodes != nullptr ? std::min(room, size) : size;
}

void cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                          std::size_t count, const CUDA_KERNEL_NODE_PARAMS* launch) {
  CUgraphNode& added = out(node);
  added = add_node(graph, listed(dependencies, count), launch_from(launch));
}

void cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                          std::size_t count, const CUDA_MEMCPY3D* copy, CUcontext context) {
  CUgraphNode& added = out(node);
  prepare_copy(object_of<Context>(context, CUDA_ERROR_INVALID_CONTEXT), given(copy));  // Validates.
  added = add_node(graph, listed(dependencies, count), *copy);
}

void cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                          std::size_t count, const CUDA_MEMSET_NODE_PARAMS* fill,
                          CUcontext context) {
  CUgraphNode& added = out(node);
  prepare_fill(object_of<Context>(context, CUDA_ERROR_INVALID_CONTEXT), given(fill));  // Validates.
  added = add_node(graph, listed(dependencies, count), *fill);
}

void cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                        std::size_t count, const CUDA_HOST_NODE_PARAMS* call) {
  require(node != nullptr && given(call).fn != nullptr);
  *node = add_node(graph, listed(dependencies, count), *call);
}

void cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              std::size_t count, CUgraph child) {
  require(node != nullptr);
  const std::shared_ptr<Graph> copy = graph_of(child)->clone();
  require(copy->conditions.empty(), CUDA_ERROR_NOT_SUPPORTED);
  *node = add_node(graph, listed(dependencies, count), Subgraph{copy});
}

void cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph_handle,
                                    CUcontext context, unsigned initial, unsigned flags) {
  require(handle != nullptr && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
  object_of<Context>(context, CUDA_ERROR_INVALID_CONTEXT);
  const std::shared_ptr<Graph> graph = graph_of(graph_handle);
  const std::lock_guard lock(graph->mutex);
  graph->conditions.push_back(Condition::make(flags != 0 ? std::optional(initial) : std::nullopt));
  *handle = graph->conditions.back()->handle;
}

void cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                    std::size_t count, CUgraphNodeParams* parameters) {
  CUDA_CONDITIONAL_NODE_PARAMS& conditional = out(parameters).conditional;
  require(parameters->type == CU_GRAPH_NODE_TYPE_CONDITIONAL &&
              conditional.type <= CU_GRAPH_COND_TYPE_WHILE && conditional.size == 1,
          CUDA_ERROR_NOT_SUPPORTED);
  const Subgraph subgraph{std::make_shared<Graph>(), Condition::find(conditional.handle),
                          conditional.type == CU_GRAPH_COND_TYPE_WHILE};
  require(node != nullptr && subgraph.condition != nullptr);
  *node = add_node(graph, listed(dependencies, count), subgraph);
  conditional.phGraph_out = &object_of<NodeOwner>(*node)->body;
  give_handle(conditional.phGraph_out, subgraph.body, nullptr);
}

void cuGraphAddDependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                            const CUgraphEdgeData*, std::size_t count) {
  require((from != nullptr && to != nullptr) || count == 0);
  const std::shared_ptr<Graph> graph = graph_of(handle);
  const std::lock_guard lock(graph->mutex);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t earlier = graph->index_of(from[i]), later = graph->index_of(to[i]);
    require(earlier < later, CUDA_ERROR_NOT_SUPPORTED);
    graph->nodes[later].dependencies.push_back(earlier);
  }
}

void cuGraphKernelNodeSetAttribute(CUgraphNode node, CUlaunchAttributeID id,
                                   const CUlaunchAttributeValue* value) {
  const std::shared_ptr<Graph> graph =
      graph_of(object_of<NodeOwner>(node, CUDA_ERROR_INVALID_VALUE)->graph);
  const std::lock_guard lock(graph->mutex);
  Launch changed = graph->launch_of(node);
  apply_attribute(changed, id, given(value));
  require_success(changed.validate());
  graph->launch_of(node) = std::move(changed);
}

void cuUserObjectCreate(CUuserObject* handle, void* data, CUhostFn destroy, unsigned references,
                        unsigned flags) {
  require(handle && destroy && references > 0 && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  const auto object = std::make_shared<UserObject>();
  object->destroy = destroy;
  object->data = data;
  object->references = references;
  give_handle(handle, object, nullptr);
}

void cuUserObjectRelease(CUuserObject handle, unsigned count) {
  const auto object = object_of<UserObject>(handle, CUDA_ERROR_INVALID_VALUE);
  require(count > 0 && count <= object->references);
  if (object->references.fetch_sub(count) == count) take_object<UserObject>(handle);
}

void cuGraphRetainUserObject(CUgraph graph_handle, CUuserObject handle, unsigned count,
                             unsigned flags) {
  require(count > 0 && flags <= CU_GRAPH_USER_OBJECT_MOVE);
  const auto object = object_of<UserObject>(handle, CUDA_ERROR_INVALID_VALUE);
  const std::shared_ptr<Graph> graph = graph_of(graph_handle);
  if (flags == CU_GRAPH_USER_OBJECT_MOVE) cuUserObjectRelease(handle, count);
  const std::lock_guard lock(graph->mutex);
  graph->user_objects.push_back(object);
}

void cuGraphInstantiateWithFlags(CUgraphExec* handle, CUgraph graph, unsigned long long flags) {
  require(flags == 0);
  const auto exec = std::make_shared<GraphExec>();
  exec->graph = graph_of(graph)->clone();
  give_handle(handle, exec, healthy_context().get());
}

void cuGraphExecKernelNodeSetParams(CUgraphExec handle, CUgraphNode node,
                                    const CUDA_KERNEL_NODE_PARAMS* changed) {
  const std::shared_ptr<GraphExec> exec = object_of<GraphExec>(handle, CUDA_ERROR_INVALID_VALUE);
  const std::lock_guard lock(exec->graph->mutex);
  Launch& launch = exec->graph->launch_of(node);
  launch = launch_from(changed, launch);
}

// Each launch gets its own tasks, so updating or destroying the graph does not affect it.
void cuGraphLaunch(CUgraphExec handle, CUstream stream) {
  const std::shared_ptr<GraphExec> exec = object_of<GraphExec>(handle, CUDA_ERROR_INVALID_VALUE);
  const BoundStream bound = BoundStream::of(stream);
  require_no_capture_of(bound);
  const std::lock_guard lock(exec->mutex);
  const TaskSpan work = exec->graph->prepare(bound.context);
  work.first->follow(std::exchange(exec->last, work.last));
  bound.context->enqueue(bound.stream, work);
}

void cuGraphExecDestroy(CUgraphExec handle) {
  take_object<GraphExec>(handle, CUDA_ERROR_INVALID_VALUE);
}

}  // namespace cukiln::cpu
