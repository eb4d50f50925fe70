// Finds lost stores. `auto&& v = x[i]; v = 7;` records the same tape as `auto v = x[i]; v = 7;`,
// but a variable whose assigned values are never read was probably meant as a reference.

#include <algorithm>
#include <map>

#include "support/format.hpp"
#include "trace/checks/checks.hpp"

namespace cukiln::trace {
namespace {

bool is_assignment(const Node& node) { return node.op == Op::assign || node.op == Op::keep_if; }

bool is_jump(const Node& node, detail::Jump kind) {
  return node.op == Op::jump && node.detail == static_cast<int>(kind);
}

bool has_effect(const Node& node) {
  return node.op == Op::store || node.op == Op::use || node.op >= Op::operand ||
         is_jump(node, detail::Jump::leave_kernel);
}

/// Liveness: the nodes that a side effect of the kernel may depend on, by data or control flow.
class Needs {
 public:
  explicit Needs(const Tape& tape) : facts_(tape.nodes.size()) {
    survey(tape);
    while (!pending_.empty()) {
      const NodeIndex at = pending_.back();
      pending_.pop_back();
      const Node& node = tape.nodes[at];
      if (node.op != Op::assign) read(node.a, at);
      for (const NodeIndex source : {node.b, node.c, facts_[at].block}) read(source, at);
    }
  }

  bool is_needed(NodeIndex at) const { return facts_[at].is_needed; }

 private:
  /// A register's writes form a linked list. A loop's exits are linked as writes of its begin node.
  struct Facts {
    bool is_needed = false;
    NodeIndex block = 0;  ///< The node that begins the innermost enclosing block.
    NodeIndex first_write = 0, last_write = 0, next_write = 0;
    NodeIndex seen_after = 0;  ///< Of a write: the reads that may see it stand after this index.
  };

  void survey(const Tape& tape) {
    std::vector<NodeIndex> blocks{0}, loops;
    for (NodeIndex at = 1; at < tape.nodes.size(); ++at) {
      const Node& node = tape.nodes[at];
      facts_[at].block = blocks.back();
      if (has_effect(node)) {
        need(at);
      } else if (is_assignment(node)) {
        // If the variable is declared outside a loop, the next iteration can read this write.
        const auto carrier = std::ranges::upper_bound(loops, node.a);
        add_write(node.a, at, carrier != loops.end() ? *carrier : at);
      } else if (node.op == Op::test || node.op == Op::jump) {
        add_write(loops.back(), at, 0);
      } else if (opens_block(node)) {
        blocks.push_back(at);
        if (node.op != Op::begin_if) loops.push_back(at);
      } else if (node.op == Op::end) {
        if (!loops.empty() && loops.back() == blocks.back()) loops.pop_back();
        blocks.pop_back();
      }
    }
  }

  void add_write(NodeIndex target, NodeIndex write, NodeIndex seen_after) {
    Facts& facts = facts_[target];
    (facts.first_write == 0 ? facts.first_write : facts_[facts.last_write].next_write) = write;
    facts.last_write = write;
    facts_[write].seen_after = seen_after;
  }

  void need(NodeIndex at) {
    if (!std::exchange(facts_[at].is_needed, true)) pending_.push_back(at);
  }

  void read(NodeIndex source, NodeIndex reader) {
    need(source);
    for (NodeIndex& write = facts_[source].first_write;
         write != 0 && facts_[write].seen_after < reader; write = facts_[write].next_write) {
      need(write);
    }
  }

  std::vector<Facts> facts_;
  std::vector<NodeIndex> pending_;
};

/// How one loaded element of memory is used, over all its members.
struct Element {
  Site site;
  bool is_assigned = false;
  bool is_read = false;
  bool is_new_value_read = false;
  /// Whether a new value comes from an element that is assigned to, as in `next++` or a swap.
  bool is_updated = false;

  /// Correct code may end with an update, such as `v++`, and use only the old value.
  bool has_lost_store() const {
    return is_assigned && !is_new_value_read && !(is_read && is_updated);
  }
};

}  // namespace

Mistakes find_lost_stores(const Tape& tape) {
  const auto& nodes = tape.nodes;
  const auto is_element = [&](NodeIndex at) {
    return nodes[at].op == Op::load && nodes[nodes[at].a].space != Space::param;
  };
  std::map<NodeIndex, Element> elements;  // By their pointers.
  std::vector<bool> stems_from_assigned(nodes.size());
  for (const Node& node : nodes) {
    if (!is_assignment(node) || !is_element(node.a)) continue;
    elements[nodes[node.a].a].is_assigned = true;
    stems_from_assigned[node.a] = true;
  }
  if (elements.empty()) return {};

  const Needs needs(tape);
  Site site;
  for (NodeIndex at = 0; at < nodes.size(); ++at) {
    const Node& node = nodes[at];
    if (node.op == Op::locate) {
      site = tape.site_in(node);
    } else if (is_element(at)) {
      if (const auto found = elements.find(node.a); found != elements.end()) {
        found->second.site = site;
        found->second.is_read |= needs.is_needed(at);
      }
    } else if (!is_assignment(node)) {
      stems_from_assigned[at] =
          stems_from_assigned[node.a] || stems_from_assigned[node.b] || stems_from_assigned[node.c];
    } else {
      const bool stems = stems_from_assigned[node.b] || stems_from_assigned[node.c];
      if (stems) stems_from_assigned[node.a] = true;
      if (!is_element(node.a)) continue;
      Element& element = elements[nodes[node.a].a];
      element.is_new_value_read |= needs.is_needed(at);
      element.is_updated |= stems;
    }
  }

  Mistakes mistakes;
  for (const auto& [pointer, element] : elements) {
    if (!element.has_lost_store()) continue;
    mistakes.push_back(
        {element.site,
         formatted("{}: an element is assigned to through a variable or a reference, which holds a "
                   "copy, so nothing is stored: assign to x[i] itself, or pass the pointer &x[i] "
                   "and assign to *pointer",
                   to_string(element.site))});
  }
  return mistakes;
}

}  // namespace cukiln::trace
