#pragma once

// Changes to the parameters of an executable graph, within the limits that a GPU has.

#include "cpu/graph/graph.hpp"

namespace cukiln::cpu {

/// Gives `target`'s nodes the parameters of `source`'s, which must have the same topology. After a
/// failure, which names nodes of `source`, some may have changed.
CUgraphExecUpdateResultInfo update_graph(Graph& target, const Graph& source);

/// The same for one node. The graphs within `target` are copied first, as launches may share them.
CUgraphExecUpdateResultInfo update_work(NodeWork& target, const NodeWork& source);

}  // namespace cukiln::cpu
