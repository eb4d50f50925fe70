#pragma once

#include <map>
#include <set>
#include <span>

#include "cpu/graph/work.hpp"

namespace cukiln::cpu {

struct Edge {
  CUgraphNode from = nullptr;
  CUgraphNode to = nullptr;
  CUgraphEdgeData data{};
  std::uint64_t number = 0;  ///< Edges are listed, and paired, in the order of their making.
};

/// A node's edges in one direction, by the node at their other end.
using Edges = std::map<CUgraphNode, Edge>;

std::vector<Edge> in_order(const Edges& edges);

struct GraphNode {
  NodeWork work;
  Edges dependencies;
  Edges dependents;
  bool is_enabled = true;

  /// The graphs that it holds: none, unless it is a child graph or a conditional node.
  std::span<std::shared_ptr<Graph>> bodies();
  std::span<const std::shared_ptr<Graph>> bodies() const;
};

/// The object behind a CUgraph, or an executable graph's copy of it, with the same node handles.
/// Functions throw `Refusal` for a node that is not this graph's.
struct Graph {
  GraphNode& at(CUgraphNode node);
  const GraphNode& at(CUgraphNode node) const;

  /// In the order of their making.
  std::vector<Edge> edges() const;
  /// Throws unless the edge is new, and its data suit its ends. A cycle is found by `sort`.
  Edge connect(const Edge& edge);
  /// Returns the edge as it was. Plain data match any.
  Edge disconnect(const Edge& edge);
  /// Removes a node with its edges, and returns it.
  GraphNode remove(CUgraphNode node);

  /// A copy that later changes to this graph, or to those within it, do not reach.
  std::shared_ptr<Graph> copy() const;
  /// Sets `order`, in the graphs within too. Returns a node that a cycle holds up, or null.
  CUgraphNode sort();

  /// Calls `visit(graph)` for it and for all the graphs within it.
  void for_each_graph(auto visit) const {
    visit(*this);
    for (const auto& [handle, node] : nodes) {
      for (const auto& body : node.bodies()) body->for_each_graph(visit);
    }
  }
  /// Whether it, or a graph within it, has a node of one of these types.
  bool has_any(std::initializer_list<CUgraphNodeType> types) const;
  bool has_memory_nodes() const { return !allocated.empty() || !freed.empty(); }
  /// Whether it allocates, frees or branches, so that its launches share state with it.
  bool has_state() const;

  std::map<CUgraphNode, GraphNode> nodes;  ///< In the order of their making, as handles increase.
  std::vector<CUgraphNode> order;          ///< Each node comes after its dependencies.
  std::uint64_t edges_made = 0;
  std::vector<std::shared_ptr<Condition>> conditions;
  std::map<std::shared_ptr<void>, std::uint64_t> user_objects;  ///< With their references.
  std::set<Address> allocated, freed;                           ///< By its own nodes.

  CUgraphNode parent = nullptr;                 ///< The node that holds it, if any.
  std::map<CUgraphNode, CUgraphNode> clone_of;  ///< Its nodes, by those that they were cloned from.
  std::weak_ptr<void> executable;               ///< If it has state, it may have only one.
  bool is_being_captured = false;
};

/// The graph in Graphviz's DOT language.
std::string drawing_of(const Graph& graph);

}  // namespace cukiln::cpu
