#include <ranges>
#include <utility>

#include "cpu/decode/graph.hpp"
#include "cpu/decode/passes.hpp"

namespace cukiln::cpu {
namespace {

/// Jump threading: the final target of a jump to `label`, skipping empty blocks.
Label destination(const Routine& routine, Label label) {
  for (int hops = 0; hops < 8 && label != no_label; ++hops) {
    const BasicBlock& block = routine.blocks[label];
    if (!block.steps.empty() || block.condition || block.next == no_label) break;
    label = block.next;
  }
  return label;
}

/// The loop nesting forest, by Havlak's algorithm. A loop's head is the block where depth-first
/// search enters it, and its body is the head's descendants that can reach the head.
class LoopNest {
 public:
  explicit LoopNest(const Graph& graph) : blocks_(graph.size()) {
    search(graph);
    for (const Node head : std::views::reverse(preorder_)) gather_loop(head);
  }

  /// Reverse postorder, but with each loop's blocks directly after its head.
  std::vector<Label> order() const {
    std::vector<Node> pending, order;
    Graph members(blocks_.size());
    for (const Node node : postorder_) {
      const Node head = blocks_[node].head;
      (head == no_label ? pending : members[head]).push_back(node);
    }
    while (!pending.empty()) {
      const Node node = order.emplace_back(pending.back());
      pending.pop_back();
      pending.insert(pending.end(), members[node].begin(), members[node].end());
    }
    return order;
  }

 private:
  struct BlockInfo {
    /// The preorder range of the block and its descendants.
    std::size_t first = 0, end = 0;
    /// For a loop head, also the blocks that enter the loop elsewhere (irreducible entries).
    std::vector<Node> predecessors;
    Node head = no_label;   ///< The head of the innermost enclosing loop.
    Node outer = no_label;  ///< The head of some enclosing loop, for path compression.
  };

  // Depth-first search, with an explicit stack since generated code can be very deep.
  void search(const Graph& graph) {
    std::vector<std::pair<Node, std::size_t>> visits;  // A node and its next edge.
    const auto enter = [&](Node node) {
      blocks_[node].first = preorder_.size();
      preorder_.push_back(node);
      blocks_[node].end = preorder_.size();
      visits.emplace_back(node, 0);
    };
    for (enter(0); !visits.empty();) {
      const auto [node, edge] = visits.back();
      if (edge == graph[node].size()) {
        blocks_[node].end = preorder_.size();
        postorder_.push_back(node);
        visits.pop_back();
        continue;
      }
      const Node successor = graph[node][visits.back().second++];
      blocks_[successor].predecessors.push_back(node);
      if (blocks_[successor].end == 0) enter(successor);
    }
  }

  /// The head of the outermost loop found so far around `node`; else itself.
  Node outermost(Node node) {
    Node root = node;
    while (blocks_[root].outer != no_label) root = blocks_[root].outer;
    while (node != root) node = std::exchange(blocks_[node].outer, root);
    return root;
  }

  void gather_loop(Node head) {
    BlockInfo& loop = blocks_[head];
    for (std::vector<Node> pending = std::exchange(loop.predecessors, {}); !pending.empty();) {
      const Node node = outermost(pending.back());
      pending.pop_back();
      BlockInfo& block = blocks_[node];
      if (block.first < loop.first || block.first >= loop.end) {
        loop.predecessors.push_back(node);
      } else if (node != head) {
        block.head = block.outer = head;
        const std::vector<Node> entries = std::exchange(block.predecessors, {});
        pending.insert(pending.end(), entries.begin(), entries.end());
      }
    }
  }

  std::vector<BlockInfo> blocks_;
  std::vector<Node> preorder_, postorder_;
};

}  // namespace

void order_blocks(Routine& routine) {
  Graph graph;
  for (BasicBlock& block : routine.blocks) {
    block.taken = destination(routine, block.taken);
    block.next = destination(routine, block.next);
    std::vector<Node>& successors = graph.emplace_back();
    // The successor that is visited last is laid out first.
    if (block.condition) successors.push_back(block.taken);
    if (block.next != no_label) successors.push_back(block.next);
  }
  routine.order = LoopNest(graph).order();
}

}  // namespace cukiln::cpu
