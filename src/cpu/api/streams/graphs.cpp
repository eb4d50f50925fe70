// The making, cloning and destruction of graphs and nodes.

#include "cpu/api/streams/graphs.hpp"

#include <cukiln/error.hpp>

#include "support/files.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

struct LockState {
  std::recursive_mutex mutex;
  std::vector<CUDA_HOST_NODE_PARAMS> deferred;
};

LockState& lock_state() {
  static const Immortal<LockState> state;
  return *state;
}

thread_local unsigned locks_held = 0;

/// An allocation may be freed by the graph that makes it, or by others, but not by both.
struct Origin {
  const Graph* graph = nullptr;
  std::optional<bool> is_freed_there;
};

std::map<Address, Origin>& origins() {
  static const Immortal<std::map<Address, Origin>> all;
  return *all;
}

void drop_bodies(const GraphNode& node);

void drop_graph(CUgraph handle) {
  const std::shared_ptr<Graph> graph = take_object<Graph>(handle);
  for (const auto& [node_handle, node] : graph->nodes) drop_bodies(node);
  for (const Address address : graph->allocated) origins().erase(address);
  handles::remove_all_of(graph.get());
}

/// Invalidates the handles of the node's bodies, and of all in them.
void drop_bodies(const GraphNode& node) {
  if (const auto* subgraphs = std::get_if<Subgraphs>(&node.work)) {
    for (const CUgraph body : subgraphs->handles) drop_graph(body);
  }
}

/// A clone whose nodes have handles of their own.
CUgraph clone_graph(const Graph& original) {
  CUgraph handle = nullptr;
  cuGraphCreate(&handle, 0);
  Graph& clone = graph_of(handle);
  for (const auto& [node_handle, node] : original.nodes) {
    NodeWork work = node.work;
    if (auto* subgraphs = std::get_if<Subgraphs>(&work)) subgraphs->handles.clear();
    clone.clone_of[node_handle] = add_node(handle, {}, std::move(work));
  }
  for (const Edge& edge : original.edges())
    clone.connect({clone.clone_of[edge.from], clone.clone_of[edge.to], edge.data});
  clone.user_objects = original.user_objects;
  return handle;
}

/// Bodies without a handle are replaced by clones, which have one.
void adopt_bodies(CUgraphNode node) {
  auto* subgraphs = std::get_if<Subgraphs>(&owner_of(node).at(node).work);
  if (!subgraphs) return;
  if (subgraphs->handles.empty()) {
    for (std::shared_ptr<Graph>& body : subgraphs->bodies)
      body = object_of<Graph>(subgraphs->handles.emplace_back(clone_graph(*body)));
  }
  for (const auto& body : subgraphs->bodies) body->parent = node;
}

/// Notes what a new node of `graph` allocates or frees. Throws `Refusal` if it may not.
void account_for(const NodeWork& work, Graph& graph) {
  const auto* allocation = std::get_if<AllocationWork>(&work);
  const auto* release = std::get_if<FreeWork>(&work);
  if (allocation) {
    graph.allocated.insert(allocation->memory->address);
    origins()[allocation->memory->address] = {&graph};
  }
  if (!release) return;
  if (const auto found = origins().find(release->memory->address); found != origins().end()) {
    Origin& origin = found->second;
    const bool is_own = origin.graph == &graph;
    require(origin.is_freed_there.value_or(is_own) == is_own);
    origin.is_freed_there = is_own;
  }
  require(graph.freed.insert(release->memory->address).second);
}

}  // namespace

GraphsLock::GraphsLock() {
  lock_state().mutex.lock();
  ++locks_held;
}

GraphsLock::~GraphsLock() {
  std::vector<CUDA_HOST_NODE_PARAMS> calls;
  if (--locks_held == 0) calls.swap(lock_state().deferred);
  lock_state().mutex.unlock();
  for (const auto& [function, data] : calls) function(data);
}

void GraphsLock::call_unlocked(const CUDA_HOST_NODE_PARAMS& call) {
  locks_held > 0 ? lock_state().deferred.push_back(call) : call.fn(call.userData);
}

CUgraphNode add_node(CUgraph handle, const Dependencies& dependencies, NodeWork work) {
  const std::shared_ptr<Graph> graph = object_of<Graph>(handle, CUDA_ERROR_INVALID_VALUE);
  CUgraphNode node = nullptr;
  give_handle(&node, std::make_shared<NodeOwner>(NodeOwner{graph}), graph.get());
  const NodeWork& added = graph->nodes[node].work = std::move(work);
  try {
    for (std::size_t i = 0; i < dependencies.nodes.size(); ++i)
      graph->connect(dependencies.edge(i, node));
    account_for(added, *graph);
  } catch (...) {
    graph->remove(node);
    take_object<NodeOwner>(node);
    throw;
  }
  adopt_bodies(node);
  return node;
}

void set_work(CUgraphNode handle, NodeWork work) {
  const GraphsLock lock;
  GraphNode& node = owner_of(handle).at(handle);
  inherit_attributes(work, node.work);
  drop_bodies(node);
  node.work = std::move(work);
  adopt_bodies(handle);
}

void cuGraphCreate(CUgraph* handle, unsigned flags) {
  require(flags == 0);
  give_handle(handle, std::make_shared<Graph>(), nullptr);
}

void cuGraphClone(CUgraph* clone, CUgraph handle) {
  const GraphsLock lock;
  require(clone != nullptr);
  require(!graph_of(handle).has_state(), CUDA_ERROR_NOT_SUPPORTED);
  *clone = clone_graph(graph_of(handle));
}

void cuGraphNodeFindInClone(CUgraphNode* node, CUgraphNode original, CUgraph handle) {
  const GraphsLock lock;
  const Graph& clone = graph_of(handle);
  owner_of(original);
  const auto found = clone.clone_of.find(original);
  require(found != clone.clone_of.end() && clone.nodes.contains(found->second));
  out(node) = found->second;
}

void cuGraphDestroy(CUgraph handle) {
  const GraphsLock lock;
  const Graph& graph = graph_of(handle);
  require(!graph.parent);
  require(!graph.is_being_captured, CUDA_ERROR_ILLEGAL_STATE);
  drop_graph(handle);
}

void cuGraphDestroyNode(CUgraphNode node) {
  const GraphsLock lock;
  Graph& graph = owner_of(node);
  require(!graph.has_memory_nodes(), CUDA_ERROR_NOT_SUPPORTED);
  drop_bodies(graph.remove(node));
  take_object<NodeOwner>(node);
}

void cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  const GraphsLock lock;
  out(type) = type_of(owner_of(node).at(node).work);
}

void cuGraphDebugDotPrint(CUgraph handle, const char* path, unsigned) {
  const GraphsLock lock;
  require(path != nullptr);
  const std::string drawing = drawing_of(graph_of(handle));
  try {
    write_file(path, drawing);
  } catch (const InputError&) {
    throw Refusal{CUDA_ERROR_OPERATING_SYSTEM};
  }
}

}  // namespace cukiln::cpu
