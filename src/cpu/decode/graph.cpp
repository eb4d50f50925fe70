#include "cpu/decode/graph.hpp"

#include <algorithm>

namespace cukiln::cpu {

// Tarjan's algorithm, with an explicit stack since generated code can be very deep.
std::vector<std::vector<Node>> components_of(const Graph& graph) {
  // Any other depth is an index into `open`, the stack of nodes not yet in a component.
  constexpr std::uint32_t joined = ~std::uint32_t{0}, unvisited = joined - 1;
  struct Visit {
    Node node;
    std::uint32_t lowest;
    std::size_t next_edge = 0;
  };
  std::vector<std::uint32_t> depths(graph.size(), unvisited);
  std::vector<std::vector<Node>> components;
  std::vector<Node> open;
  std::vector<Visit> visits;
  const auto enter = [&](Node node) {
    depths[node] = static_cast<std::uint32_t>(open.size());
    open.push_back(node);
    visits.push_back({node, depths[node]});
  };

  for (enter(0); !visits.empty();) {
    Visit& visit = visits.back();
    if (visit.next_edge < graph[visit.node].size()) {
      const Node successor = graph[visit.node][visit.next_edge++];
      visit.lowest = std::min(visit.lowest, depths[successor]);
      if (depths[successor] == unvisited) enter(successor);
      continue;
    }
    const Visit done = visit;
    visits.pop_back();
    if (done.lowest < depths[done.node]) {
      visits.back().lowest = std::min(visits.back().lowest, done.lowest);
      continue;
    }
    components.emplace_back(open.begin() + done.lowest, open.end());
    open.resize(done.lowest);
    for (const Node member : components.back()) depths[member] = joined;
  }
  return components;
}

}  // namespace cukiln::cpu
