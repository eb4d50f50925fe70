// Executable graphs: their making, updates and launches.

#include <algorithm>

#include "cpu/api/streams/capture.hpp"
#include "cpu/graph/tasks.hpp"
#include "cpu/graph/update.hpp"

namespace cukiln::cpu {
namespace {

/// The object behind a CUgraphExec.
struct GraphExec {
  /// A launch reads the bodies of conditional nodes as it runs, so shared ones must not change.
  std::shared_ptr<Graph> graph;
  std::uint64_t flags = 0;
  std::mutex launching;
  TaskPointer last;  ///< The end of the latest launch. The next, on any stream, waits for it.
};

std::shared_ptr<GraphExec> exec_of(CUgraphExec handle) {
  return object_of<GraphExec>(handle, CUDA_ERROR_INVALID_VALUE);
}

/// The executable graph's twin of a node, at any depth, ready to be changed.
GraphNode& twin_of(GraphExec& exec, CUgraphNode node) {
  const CUgraphNode parent = owner_of(node).parent;
  if (!parent || exec.graph->nodes.contains(node)) return exec.graph->at(node);
  for (std::shared_ptr<Graph>& body : twin_of(exec, parent).bodies()) {
    if (!body->nodes.contains(node)) continue;
    if (body.use_count() > 1) body = std::make_shared<Graph>(*body);
    return body->at(node);
  }
  throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

GraphNode& switchable_twin_of(CUgraphExec handle, CUgraphNode node) {
  GraphNode& twin = twin_of(*exec_of(handle), node);
  require(type_of(twin.work) <= CU_GRAPH_NODE_TYPE_MEMSET);  // Or a kernel, or a copy.
  return twin;
}

/// A graph outlives the contexts of its kernels.
CUresult status_of(const Launch& launch) {
  const bool has_context = find_object<Context>(launch.context->handle) == launch.context;
  return has_context ? launch.validate() : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

/// Whether it has work that a device cannot start by itself.
bool needs_host(const std::shared_ptr<Graph>& graph) {
  return graph->has_any({CU_GRAPH_NODE_TYPE_HOST, CU_GRAPH_NODE_TYPE_WAIT_EVENT,
                         CU_GRAPH_NODE_TYPE_EVENT_RECORD, CU_GRAPH_NODE_TYPE_MEM_ALLOC,
                         CU_GRAPH_NODE_TYPE_MEM_FREE, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP});
}

/// Checks what could not be checked as the graph was built. A failure is described in `outcome`.
void validate(const std::shared_ptr<Graph>& whole, CUDA_GRAPH_INSTANTIATE_PARAMS& outcome) {
  const auto check = [&](CUresult status, CUgraphInstantiateResult result, CUgraphNode node) {
    if (status == CUDA_SUCCESS) return;
    outcome.result_out = result;
    outcome.hErrNode_out = node;
    throw Refusal{status};
  };
  if (const CUgraphNode held_up = whole->sort())
    check(CUDA_ERROR_INVALID_VALUE, CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, held_up);
  if ((outcome.flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0 && needs_host(whole))
    check(CUDA_ERROR_INVALID_VALUE, CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED, nullptr);
  whole->for_each_graph([&](const Graph& graph) {
    for (const auto& condition : graph.conditions) {
      if (!condition->has_node)
        check(CUDA_ERROR_INVALID_VALUE, CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED, nullptr);
    }
    for (const auto& [handle, node] : graph.nodes) {
      if (const auto* kernel = std::get_if<KernelWork>(&node.work))
        check(status_of(kernel->launch), CUDA_GRAPH_INSTANTIATE_ERROR, handle);
      if (type_of(node.work) == CU_GRAPH_NODE_TYPE_CONDITIONAL &&
          std::ranges::any_of(node.bodies(), needs_host))
        check(CUDA_ERROR_INVALID_VALUE, CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED,
              handle);
    }
  });
}

/// Checks that a launch finds its memory as it needs it. Returns what it must free first.
std::vector<std::shared_ptr<GraphAllocation>> unfreed_by(const GraphExec& exec) {
  std::vector<std::shared_ptr<GraphAllocation>> unfreed;
  std::set<Address> allocated;
  std::vector<const GraphAllocation*> freed;
  exec.graph->for_each_graph([&](const Graph& graph) {
    for (const auto& [handle, node] : graph.nodes) {
      if (const auto* release = std::get_if<FreeWork>(&node.work))
        freed.push_back(release->memory.get());
      const auto* allocation = std::get_if<AllocationWork>(&node.work);
      if (!allocation) continue;
      allocated.insert(allocation->memory->address);
      if (allocation->memory->is_allocated()) unfreed.push_back(allocation->memory);
    }
  });
  for (const GraphAllocation* memory : freed)
    require(allocated.contains(memory->address) || memory->is_allocated());
  require(unfreed.empty() || (exec.flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0);
  return unfreed;
}

}  // namespace

void set_executable_work(CUgraphExec handle, CUgraphNode node, NodeWork work) {
  const GraphsLock lock;
  GraphNode& twin = twin_of(*exec_of(handle), node);
  inherit_attributes(work, twin.work);
  require(update_work(twin.work, work).result == CU_GRAPH_EXEC_UPDATE_SUCCESS,
          twin.bodies().empty() ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
}

void cuGraphInstantiateWithParams(CUgraphExec* handle, CUgraph graph_handle,
                                  CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  const std::uint64_t flags = out(parameters).flags;
  parameters->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
  parameters->hErrNode_out = nullptr;
  require(handle != nullptr && flags < 2 * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  require((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) == 0 ||
          (flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) == 0);
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) != 0) BoundStream::of(parameters->hUploadStream);
  const std::shared_ptr<Context> context = healthy_context();
  const GraphsLock lock;
  Graph& graph = graph_of(graph_handle);
  require(graph.executable.expired(), CUDA_ERROR_NOT_SUPPORTED);
  const auto exec = std::make_shared<GraphExec>();
  exec->graph = graph.copy();
  exec->flags = flags;
  validate(exec->graph, *parameters);
  give_handle(handle, exec, context.get());
  if (graph.has_state()) graph.executable = exec;
  parameters->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
}

void cuGraphInstantiateWithFlags(CUgraphExec* handle, CUgraph graph, unsigned long long flags) {
  require((flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) == 0);
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters{flags};
  cuGraphInstantiateWithParams(handle, graph, &parameters);
}

void cuGraphExecGetFlags(CUgraphExec handle, std::uint64_t* flags) {
  out(flags) = exec_of(handle)->flags & (CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH |
                                         CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);
}

void cuGraphExecUpdate(CUgraphExec handle, CUgraph graph, CUgraphExecUpdateResultInfo* outcome) {
  out(outcome) = {CU_GRAPH_EXEC_UPDATE_ERROR};
  const GraphsLock lock;
  const std::shared_ptr<GraphExec> exec = exec_of(handle);
  const auto updated = std::make_shared<Graph>(*exec->graph);
  *outcome = update_graph(*updated, graph_of(graph));
  require(outcome->result == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  exec->graph = updated;
}

void cuGraphNodeGetEnabled(CUgraphExec handle, CUgraphNode node, unsigned* is_enabled) {
  const GraphsLock lock;
  out(is_enabled) = switchable_twin_of(handle, node).is_enabled;
}

void cuGraphNodeSetEnabled(CUgraphExec handle, CUgraphNode node, unsigned is_enabled) {
  const GraphsLock lock;
  switchable_twin_of(handle, node).is_enabled = is_enabled != 0;
}

// The graph is where the device reads it already.
void cuGraphUpload(CUgraphExec handle, CUstream stream) {
  exec_of(handle);
  require_no_capture_of(BoundStream::of(stream));
}

// Each launch gets its own tasks, so updating or destroying the graph does not affect it.
void cuGraphLaunch(CUgraphExec handle, CUstream stream) {
  const std::shared_ptr<GraphExec> exec = exec_of(handle);
  const BoundStream bound = BoundStream::of(stream);
  require_no_capture_of(bound);
  GraphLaunch launch{bound.context};
  if ((exec->flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY) == 0)
    launch.priority = bound.stream ? bound.stream->priority.load() : 0;
  // Launches of one graph enter their streams in the order in which they wait for each other.
  const std::lock_guard in_turn(exec->launching);
  TaskSpan work;
  {
    const GraphsLock lock;
    work = prepare_graph(*exec->graph, launch, unfreed_by(*exec));
  }
  work.first->follow(std::exchange(exec->last, work.last));
  bound.context->enqueue(bound.stream, work);
}

void cuGraphExecDestroy(CUgraphExec handle) {
  take_object<GraphExec>(handle, CUDA_ERROR_INVALID_VALUE);
}

}  // namespace cukiln::cpu
