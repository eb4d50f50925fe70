#pragma once

#include <cstdint>
#include <vector>

namespace cukiln::cpu {

using Node = std::uint32_t;
/// The successors of each node.
using Graph = std::vector<std::vector<Node>>;

/// The strongly connected components that can be reached from the first node. Each comes after all
/// that it leads to, and begins with the node by which it was entered.
std::vector<std::vector<Node>> components_of(const Graph& graph);

}  // namespace cukiln::cpu
