#include "cpu/graph/update.hpp"

#include <unordered_map>
#include <unordered_set>

namespace cukiln::cpu {
namespace {

std::vector<CUgraphNode> exits_of(const Graph& graph) {
  std::vector<CUgraphNode> exits;
  for (const auto& [handle, node] : graph.nodes) {
    if (node.dependents.empty()) exits.push_back(handle);
  }
  return exits;
}

/// Pairs the nodes of two graphs as CUDA does: the exits in order, and then each pair's edges.
class Pairing {
 public:
  CUgraphExecUpdateResultInfo pair_all(const Graph& target, const Graph& source) {
    constexpr CUgraphExecUpdateResult changed = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    if (target.nodes.size() != source.nodes.size()) return {changed};
    const std::vector<CUgraphNode> old_exits = exits_of(target), new_exits = exits_of(source);
    for (std::size_t i = 0; i < new_exits.size(); ++i) {
      if (i == old_exits.size()) return {changed, new_exits[i]};
      try_pair(old_exits[i], new_exits[i]);
    }
    for (std::size_t next = 0; next < pairs.size();) {  // The list grows on the way.
      const auto [old_node, new_node] = pairs[next++];
      const std::vector<Edge> old_edges = in_order(target.at(old_node).dependencies);
      const std::vector<Edge> new_edges = in_order(source.at(new_node).dependencies);
      if (old_edges.size() != new_edges.size()) return {changed, new_node};
      for (std::size_t i = 0; i < new_edges.size(); ++i) {
        if (old_edges[i].data != new_edges[i].data ||
            !try_pair(old_edges[i].from, new_edges[i].from)) {
          return {changed, new_node, new_edges[i].from};
        }
      }
    }
    return {pairs.size() == source.nodes.size() ? CU_GRAPH_EXEC_UPDATE_SUCCESS : changed};
  }

  std::vector<std::pair<CUgraphNode, CUgraphNode>> pairs;

 private:
  bool try_pair(CUgraphNode old_node, CUgraphNode new_node) {
    const auto [entry, is_first] = partners_.try_emplace(new_node, old_node);
    if (!is_first) return entry->second == old_node;
    pairs.emplace_back(old_node, new_node);
    return taken_.insert(old_node).second;
  }

  std::unordered_map<CUgraphNode, CUgraphNode> partners_;
  std::unordered_set<CUgraphNode> taken_;
};

CUgraphExecUpdateResult unless_changed(bool is_same) {
  return is_same ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
}

CUgraphExecUpdateResult verdict_on(const auto&, const auto&) {
  return CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

CUgraphExecUpdateResult verdict_on(const KernelWork& before, const KernelWork& after) {
  if (before.launch.context != after.launch.context)
    return CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE;
  if (before.launch.is_cooperative != after.launch.is_cooperative)
    return CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
  return unless_changed(after.launch.validate() == CUDA_SUCCESS);
}

CUgraphExecUpdateResult verdict_on(const CUDA_MEMCPY3D& before, const CUDA_MEMCPY3D& after) {
  const auto form_of = [](const CUDA_MEMCPY3D& copy) {
    return std::tuple(copy.Height, copy.Depth, copy.srcMemoryType == CU_MEMORYTYPE_ARRAY,
                      copy.dstMemoryType == CU_MEMORYTYPE_ARRAY);
  };
  return unless_changed(form_of(before) == form_of(after));
}

CUgraphExecUpdateResult verdict_on(const CUDA_MEMSET_NODE_PARAMS& before,
                                   const CUDA_MEMSET_NODE_PARAMS& after) {
  const auto row_of = [](const CUDA_MEMSET_NODE_PARAMS& fill) {
    return std::tuple(fill.width, fill.pitch, fill.elementSize);
  };
  return unless_changed(before.height == after.height &&
                        (after.height == 1 || row_of(before) == row_of(after)));
}

CUgraphExecUpdateResultInfo update_bodies(Subgraphs& target, const Subgraphs& source) {
  if (target.type != source.type || target.bodies.size() != source.bodies.size())
    return {CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED};
  Subgraphs updated = target;
  updated.condition = source.condition;
  for (std::size_t i = 0; std::shared_ptr<Graph>& body : updated.bodies) {
    body = std::make_shared<Graph>(*body);
    const CUgraphExecUpdateResultInfo outcome = update_graph(*body, *source.bodies[i++]);
    if (outcome.result != CU_GRAPH_EXEC_UPDATE_SUCCESS) return outcome;
  }
  target = std::move(updated);
  return {};
}

}  // namespace

CUgraphExecUpdateResultInfo update_work(NodeWork& target, const NodeWork& source) {
  if (type_of(target) != type_of(source)) return {CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED};
  if (auto* subgraphs = std::get_if<Subgraphs>(&target))
    return update_bodies(*subgraphs, std::get<Subgraphs>(source));
  const CUgraphExecUpdateResult result = std::visit(
      [&]<class Work>(const Work& before) { return verdict_on(before, std::get<Work>(source)); },
      std::as_const(target));
  if (result == CU_GRAPH_EXEC_UPDATE_SUCCESS) target = source;
  return {result};
}

CUgraphExecUpdateResultInfo update_graph(Graph& target, const Graph& source) {
  Pairing pairing;
  CUgraphExecUpdateResultInfo outcome = pairing.pair_all(target, source);
  if (outcome.result != CU_GRAPH_EXEC_UPDATE_SUCCESS) return outcome;
  for (const auto& [old_node, new_node] : pairing.pairs) {
    outcome = update_work(target.at(old_node).work, source.at(new_node).work);
    if (outcome.result == CU_GRAPH_EXEC_UPDATE_SUCCESS) continue;
    if (!outcome.errorNode) outcome.errorNode = new_node;
    return outcome;
  }
  target.conditions = source.conditions;
  target.user_objects = source.user_objects;
  return {};
}

}  // namespace cukiln::cpu
