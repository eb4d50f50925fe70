// A graph's topology: its edges, and the lists of its nodes.

#include <algorithm>

#include "cpu/api/streams/graphs.hpp"

namespace cukiln::cpu {
namespace {

/// Fills the program's array, if there is one, with a member of each edge and then with zeros.
template <class T>
void fill_array(T* array, std::size_t room, std::span<const Edge> edges, T Edge::* member) {
  for (std::size_t i = 0; array && i < room; ++i)
    array[i] = i < edges.size() ? edges[i].*member : T{};
}

/// Without an array for nodes, the program asks only how many there are.
void give_edges(std::span<const Edge> edges, CUgraphNode* from, CUgraphNode* to,
                CUgraphEdgeData* data, std::size_t* count) {
  const std::size_t room = out(count);
  if (from || to) {
    require(room > 0);
    edges = edges.first(std::min(room, edges.size()));
    const auto is_plain = [](const Edge& edge) { return edge.data == CUgraphEdgeData{}; };
    require(data || std::ranges::all_of(edges, is_plain), CUDA_ERROR_LOSSY_QUERY);
  } else {
    require(data == nullptr);
  }
  fill_array(from, room, edges, &Edge::from);
  fill_array(to, room, edges, &Edge::to);
  fill_array(data, room, edges, &Edge::data);
  *count = edges.size();
}

void give_nodes(CUgraph handle, bool only_roots, CUgraphNode* nodes, std::size_t* count) {
  const GraphsLock lock;
  std::vector<Edge> ends;
  for (const auto& [node_handle, node] : graph_of(handle).nodes) {
    if (!only_roots || node.dependencies.empty()) ends.push_back({node_handle});
  }
  give_edges(ends, nodes, nullptr, nullptr, count);
}

/// Applies `change` to each edge. If one is refused, `undo` takes back those before it.
void change_edges(Graph& graph, const Dependencies& from, std::span<const CUgraphNode> to,
                  void (Graph::*change)(const Edge&), void (Graph::*undo)(const Edge&)) {
  std::size_t done = 0;
  try {
    for (; done < to.size(); ++done) (graph.*change)(from.edge(done, to[done]));
  } catch (const Refusal&) {
    for (std::size_t i = 0; i < done; ++i) (graph.*undo)(from.edge(i, to[i]));
    throw;
  }
}

}  // namespace

void cuGraphGetNodes(CUgraph handle, CUgraphNode* nodes, std::size_t* count) {
  give_nodes(handle, false, nodes, count);
}

void cuGraphGetRootNodes(CUgraph handle, CUgraphNode* nodes, std::size_t* count) {
  give_nodes(handle, true, nodes, count);
}

void cuGraphGetEdges_v2(CUgraph handle, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                        std::size_t* count) {
  const GraphsLock lock;
  require((from == nullptr) == (to == nullptr));
  give_edges(graph_of(handle).edges(), from, to, data, count);
}

void cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data,
                                   std::size_t* count) {
  const GraphsLock lock;
  give_edges(in_order(owner_of(node).at(node).dependencies), nodes, nullptr, data, count);
}

void cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data,
                                     std::size_t* count) {
  const GraphsLock lock;
  give_edges(in_order(owner_of(node).at(node).dependents), nullptr, nodes, data, count);
}

void cuGraphAddDependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                            const CUgraphEdgeData* data, std::size_t count) {
  const GraphsLock lock;
  change_edges(graph_of(handle), {listed(from, count), data}, listed(to, count), &Graph::connect,
               &Graph::disconnect);
}

void cuGraphRemoveDependencies_v2(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                  const CUgraphEdgeData* data, std::size_t count) {
  const GraphsLock lock;
  Graph& graph = graph_of(handle);
  require(!graph.has_memory_nodes(), CUDA_ERROR_NOT_SUPPORTED);
  change_edges(graph, {listed(from, count), data}, listed(to, count), &Graph::disconnect,
               &Graph::connect);
}

// The forms without edge data

void cuGraphGetEdges(CUgraph handle, CUgraphNode* from, CUgraphNode* to, std::size_t* count) {
  cuGraphGetEdges_v2(handle, from, to, nullptr, count);
}

void cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, std::size_t* count) {
  cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

void cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, std::size_t* count) {
  cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

void cuGraphRemoveDependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                               std::size_t count) {
  cuGraphRemoveDependencies_v2(handle, from, to, nullptr, count);
}

}  // namespace cukiln::cpu
