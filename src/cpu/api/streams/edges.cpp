// A graph's topology: its edges, and the lists of its nodes.

#include <algorithm>
#include <functional>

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

/// Applies `change` to each edge. If one is refused, `undo` gets what it returned for the others.
void change_edges(const Dependencies& from, std::span<const CUgraphNode> to, auto change,
                  auto undo) {
  std::vector<Edge> done;
  try {
    for (std::size_t i = 0; i < to.size(); ++i) done.push_back(change(from.edge(i, to[i])));
  } catch (const Refusal&) {
    std::ranges::for_each(done, undo);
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
  std::vector<Edge> edges = graph_of(handle).edges();
  std::ranges::stable_sort(edges, {}, &Edge::from);
  give_edges(edges, from, to, data, count);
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
  Graph& graph = graph_of(handle);
  change_edges({listed(from, count), data}, listed(to, count),
               std::bind_front(&Graph::connect, &graph),
               std::bind_front(&Graph::disconnect, &graph));
}

void cuGraphRemoveDependencies_v2(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                  const CUgraphEdgeData* data, std::size_t count) {
  const GraphsLock lock;
  Graph& graph = graph_of(handle);
  require(!graph.has_memory_nodes(), CUDA_ERROR_NOT_SUPPORTED);
  change_edges({listed(from, count), data}, listed(to, count),
               std::bind_front(&Graph::disconnect, &graph),
               std::bind_front(&Graph::connect, &graph));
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
