#pragma once

// What each type of node does.

#include <memory>
#include <variant>
#include <vector>

#include "cpu/execute/launch.hpp"
#include "cpu/graph/condition.hpp"
#include "cpu/memory/graph_allocation.hpp"

namespace cukiln::cpu {

class Event;
struct Graph;

struct KernelWork {
  Launch launch;
  CUfunction function = nullptr;
  LaunchAttributes attributes;
  std::vector<void*> arguments;  ///< What cuGraphKernelNodeGetParams last pointed to.
};

/// A child graph or, with a condition, the bodies of a conditional node.
struct Subgraphs {
  std::vector<std::shared_ptr<Graph>> bodies;
  std::shared_ptr<Condition> condition;
  CUgraphConditionalNodeType type{};
  std::vector<CUgraph> handles;  ///< Of the bodies. The program may keep a pointer to them.
};

template <CUgraphNodeType type>
struct EventWork {
  CUevent handle = nullptr;
  std::shared_ptr<Event> event;
};
using RecordWork = EventWork<CU_GRAPH_NODE_TYPE_EVENT_RECORD>;
using WaitWork = EventWork<CU_GRAPH_NODE_TYPE_WAIT_EVENT>;

/// The memory of an allocation node, which lasts while a node has it or it is allocated.
struct AllocationWork {
  std::shared_ptr<GraphAllocation> memory;
  CUmemPoolProps properties;
  std::vector<CUmemAccessDesc> grants;
};

struct FreeWork {
  std::shared_ptr<GraphAllocation> memory;
};

/// Waits for values in memory, and writes of them.
struct MemoryOperations {
  CUcontext context = nullptr;
  std::vector<CUstreamBatchMemOpParams> operations;
};

struct NoWork {};

using NodeWork =
    std::variant<NoWork, KernelWork, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS, CUDA_HOST_NODE_PARAMS,
                 Subgraphs, RecordWork, WaitWork, AllocationWork, FreeWork, MemoryOperations>;

CUgraphNodeType type_of(const NodeWork& work);

}  // namespace cukiln::cpu
