#include "cpu/graph/graph.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

std::string label_of(const NodeWork& work) {
  switch (type_of(work)) {
    case CU_GRAPH_NODE_TYPE_KERNEL: {
      const Launch& launch = std::get<KernelWork>(work).launch;
      const auto& [grid, block] = std::tie(launch.grid, launch.block);
      return formatted("{}\\n<<<({}, {}, {}), ({}, {}, {}), {}>>>",
                       demangle(launch.kernel->function->name), grid[0], grid[1], grid[2], block[0],
                       block[1], block[2], launch.dynamic_shared_bytes);
    }
    case CU_GRAPH_NODE_TYPE_MEMCPY: {
      const auto& copy = std::get<CUDA_MEMCPY3D>(work);
      return formatted("MEMCPY\\n{} bytes", copy.WidthInBytes * copy.Height * copy.Depth);
    }
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      const auto& fill = std::get<CUDA_MEMSET_NODE_PARAMS>(work);
      return formatted("MEMSET\\n{} bytes", fill.elementSize * fill.width * fill.height);
    }
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return formatted("MEM_ALLOC\\n{} bytes", std::get<AllocationWork>(work).memory->size);
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return "MEM_FREE";
    case CU_GRAPH_NODE_TYPE_HOST: return "HOST";
    case CU_GRAPH_NODE_TYPE_GRAPH: return "CHILD_GRAPH";
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return "CONDITIONAL";
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return "EVENT_WAIT";
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return "EVENT_RECORD";
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: return "BATCH_MEM_OP";
    default: return "EMPTY";
  }
}

std::string name_of(CUgraphNode node) {
  return formatted("node_{:x}", reinterpret_cast<std::uintptr_t>(node));
}

}  // namespace

std::string drawing_of(const Graph& graph) {
  std::string text = "digraph dot {\n";
  int number = 0;
  graph.for_each_graph([&](const Graph& part) {
    text += formatted("subgraph cluster_{} {{\n", ++number);
    for (const auto& [handle, node] : part.nodes) {
      text += formatted("  {} [label=\"{}\"];\n", name_of(handle), label_of(node.work));
      for (const Edge& edge : in_order(node.dependencies))
        text += formatted("  {} -> {};\n", name_of(edge.from), name_of(handle));
    }
    text += "}\n";
    if (&part == &graph || part.nodes.empty()) return;
    text += formatted("{} -> {} [style=dashed];\n", name_of(part.parent),
                      name_of(part.nodes.begin()->first));
  });
  return text + "}\n";
}

}  // namespace cukiln::cpu
