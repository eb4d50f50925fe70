#pragma once

#include <cstdint>
#include <vector>

namespace cukiln::cpu {

using Node = std::uint32_t;
/// The successors of each node.
using Graph = std::vector<std::vector<Node>>;

/// The strongly connected components reachable from node 0, in reverse topological order. Each
/// component begins with the node through which the search entered it.
std::vector<std::vector<Node>> components_of(const Graph& graph);

}  // namespace cukiln::cpu
