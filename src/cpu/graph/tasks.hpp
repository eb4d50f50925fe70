#pragma once

#include <optional>

#include "cpu/graph/graph.hpp"

namespace cukiln::cpu {

/// Where a graph is launched.
struct GraphLaunch {
  std::shared_ptr<Context> context;
  std::optional<int> priority;  ///< Of all its kernels. If empty, each has its own.
};

/// The tasks of one launch of a sorted graph. They keep what they need of it, and only the first is
/// not yet submitted. Nodes that no path joins are unordered, also for the race check. Events and
/// allocations change only if nothing is thrown. The launch begins by freeing `unfreed`.
TaskSpan prepare_graph(const Graph& graph, const GraphLaunch& launch,
                       std::span<const std::shared_ptr<GraphAllocation>> unfreed = {});

}  // namespace cukiln::cpu
