#include "cpu/graph/graph.hpp"

#include <algorithm>
#include <unordered_map>

#include "cpu/api/entries.hpp"

namespace cukiln::cpu {
namespace {

/// Only a kernel has other ports than its end, and only a kernel can start before one has ended.
bool suits(const CUgraphEdgeData& data, const GraphNode& from, const GraphNode& to) {
  if (data == CUgraphEdgeData{}) return true;
  if (data != CUgraphEdgeData{.from_port = data.from_port, .type = data.type}) return false;
  if (!std::holds_alternative<KernelWork>(from.work)) return false;
  if (data.type == 0) return data.from_port == CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER;
  return data.type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC &&
         data.from_port <= CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER &&
         std::holds_alternative<KernelWork>(to.work);
}

}  // namespace

CUgraphNodeType type_of(const NodeWork& work) {
  constexpr std::array<CUgraphNodeType, std::variant_size_v<NodeWork>> by_index = {
      CU_GRAPH_NODE_TYPE_EMPTY,        CU_GRAPH_NODE_TYPE_KERNEL,      CU_GRAPH_NODE_TYPE_MEMCPY,
      CU_GRAPH_NODE_TYPE_MEMSET,       CU_GRAPH_NODE_TYPE_HOST,        CU_GRAPH_NODE_TYPE_GRAPH,
      CU_GRAPH_NODE_TYPE_EVENT_RECORD, CU_GRAPH_NODE_TYPE_WAIT_EVENT,  CU_GRAPH_NODE_TYPE_MEM_ALLOC,
      CU_GRAPH_NODE_TYPE_MEM_FREE,     CU_GRAPH_NODE_TYPE_BATCH_MEM_OP};
  const auto* subgraphs = std::get_if<Subgraphs>(&work);
  return subgraphs && subgraphs->condition ? CU_GRAPH_NODE_TYPE_CONDITIONAL
                                           : by_index[work.index()];
}

std::vector<Edge> in_order(const Edges& edges) {
  std::vector<Edge> listed;
  listed.reserve(edges.size());
  for (const auto& [end, edge] : edges) listed.push_back(edge);
  std::ranges::sort(listed, {}, &Edge::number);
  return listed;
}

std::span<std::shared_ptr<Graph>> GraphNode::bodies() {
  if (auto* subgraphs = std::get_if<Subgraphs>(&work)) return subgraphs->bodies;
  return {};
}

std::span<const std::shared_ptr<Graph>> GraphNode::bodies() const {
  return const_cast<GraphNode&>(*this).bodies();
}

GraphNode& Graph::at(CUgraphNode node) {
  const auto found = nodes.find(node);
  require(found != nodes.end());
  return found->second;
}

const GraphNode& Graph::at(CUgraphNode node) const { return const_cast<Graph&>(*this).at(node); }

std::vector<Edge> Graph::edges() const {
  std::vector<Edge> all;
  for (const auto& [handle, node] : nodes) {
    for (const auto& [from, edge] : node.dependencies) all.push_back(edge);
  }
  std::ranges::sort(all, {}, &Edge::number);
  return all;
}

Edge Graph::connect(const Edge& edge) {
  GraphNode &from = at(edge.from), &to = at(edge.to);
  require(&from != &to && suits(edge.data, from, to) && !to.dependencies.contains(edge.from));
  return from.dependents[edge.to] =
             to.dependencies[edge.from] = {edge.from, edge.to, edge.data, ++edges_made};
}

Edge Graph::disconnect(const Edge& edge) {
  Edges& dependencies = at(edge.to).dependencies;
  const auto found = dependencies.find(edge.from);
  require(found != dependencies.end() &&
          (edge.data == CUgraphEdgeData{} || found->second.data == edge.data));
  at(edge.from).dependents.erase(edge.to);
  return dependencies.extract(found).mapped();
}

GraphNode Graph::remove(CUgraphNode node) {
  for (const auto& [from, edge] : at(node).dependencies) at(from).dependents.erase(node);
  for (const auto& [to, edge] : at(node).dependents) at(to).dependencies.erase(node);
  return std::move(nodes.extract(node).mapped());
}

std::shared_ptr<Graph> Graph::copy() const {
  auto twin = std::make_shared<Graph>(*this);
  for (auto& [handle, node] : twin->nodes) {
    for (std::shared_ptr<Graph>& body : node.bodies()) body = body->copy();
  }
  return twin;
}

CUgraphNode Graph::sort() {
  order.clear();
  std::unordered_map<CUgraphNode, std::size_t> waiting;
  for (auto& [handle, node] : nodes) {
    for (const auto& body : node.bodies()) {
      if (const CUgraphNode held_up = body->sort()) return held_up;
    }
    if (node.dependencies.empty()) {
      order.push_back(handle);
    } else {
      waiting[handle] = node.dependencies.size();
    }
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const auto& [later, edge] : at(order[i]).dependents) {
      if (--waiting[later] > 0) continue;
      waiting.erase(later);
      order.push_back(later);
    }
  }
  return waiting.empty() ? nullptr : std::ranges::min_element(waiting)->first;
}

bool Graph::has_any(std::initializer_list<CUgraphNodeType> types) const {
  bool is_found = false;
  for_each_graph([&](const Graph& graph) {
    for (const auto& [handle, node] : graph.nodes)
      is_found |= std::ranges::count(types, type_of(node.work)) > 0;
  });
  return is_found;
}

bool Graph::has_state() const {
  return has_any(
      {CU_GRAPH_NODE_TYPE_MEM_ALLOC, CU_GRAPH_NODE_TYPE_MEM_FREE, CU_GRAPH_NODE_TYPE_CONDITIONAL});
}

}  // namespace cukiln::cpu
