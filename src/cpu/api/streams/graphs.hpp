#pragma once

// The handles of graphs and nodes. The caller holds a `GraphsLock`.

#include <mutex>

#include "cpu/api/handles.hpp"
#include "cpu/graph/graph.hpp"

namespace cukiln::cpu {

/// Locks all graphs, executable graphs and captures. It may be nested.
class GraphsLock {
 public:
  GraphsLock();
  ~GraphsLock();
  GraphsLock(const GraphsLock&) = delete;
  GraphsLock& operator=(const GraphsLock&) = delete;

  /// Calls a user object's destructor as soon as this thread holds no lock, as it may take its own.
  static void call_unlocked(const CUDA_HOST_NODE_PARAMS& call);
};

/// The object behind a CUgraphNode.
struct NodeOwner {
  std::shared_ptr<Graph> graph;
};

inline Graph& graph_of(CUgraph handle) {
  return *object_of<Graph>(handle, CUDA_ERROR_INVALID_VALUE);
}
inline Graph& owner_of(CUgraphNode node) {
  return *object_of<NodeOwner>(node, CUDA_ERROR_INVALID_VALUE)->graph;
}

/// Throws `Refusal` if the node is of another type.
template <class Work>
Work& work_of(CUgraphNode node) {
  Work* work = std::get_if<Work>(&owner_of(node).at(node).work);
  require(work != nullptr);
  return *work;
}

/// An array that the program gives, which may be null if it is empty.
template <class T>
std::span<const T> listed(const T* items, std::size_t count) {
  require(items != nullptr || count == 0);
  return {items, count};
}

/// The nodes that a new one is to follow.
struct Dependencies {
  std::span<const CUgraphNode> nodes;
  const CUgraphEdgeData* data = nullptr;  ///< For each of them, or null.

  Edge edge(std::size_t i, CUgraphNode to) const {
    return {nodes[i], to, data ? data[i] : CUgraphEdgeData{}};
  }
};

CUgraphNode add_node(CUgraph handle, const Dependencies& dependencies, NodeWork work);
/// Throws `Refusal` unless the two are of one type. A kernel keeps the attributes that it had.
void inherit_attributes(NodeWork& changed, const NodeWork& earlier);
/// The attributes of a launch that is captured, and of its stream.
void set_captured_attributes(KernelWork& kernel, const BoundStream& bound,
                             std::span<const CUlaunchAttribute> attributes);

// These lock for themselves.
void set_work(CUgraphNode handle, NodeWork work);
void set_executable_work(CUgraphExec handle, CUgraphNode node, NodeWork work);

}  // namespace cukiln::cpu
