#include "trace/checks/checks.hpp"

#include <mutex>
#include <set>

#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"

namespace cukiln::trace {
namespace {

/// The `CK_` blocks that the user wrote, in the order in which they begin.
std::vector<TracedBlock> blocks_of(const Tape& tape) {
  constexpr std::size_t not_the_users = ~std::size_t{0};
  std::vector<TracedBlock> blocks;
  std::vector<std::size_t> open;
  std::size_t depth = 0;
  Site site;
  for (NodeIndex at = 0; at < tape.nodes.size(); ++at) {
    const Node& node = tape.nodes[at];
    if (node.op == Op::locate) {
      site = tape.site_in(node);
    } else if (opens_block(node)) {
      const bool is_short_circuit = node.op == Op::begin_if && node.value != 0;
      open.push_back(is_short_circuit || site.file == nullptr ? not_the_users : blocks.size());
      if (open.back() != not_the_users) blocks.push_back({node.op, site, ++depth, at});
    } else if (node.op == Op::begin_else) {
      blocks[open.back()].first_end = at;
    } else if (node.op == Op::end) {
      if (open.back() != not_the_users) {
        TracedBlock& block = blocks[open.back()];
        block.end = at;
        if (block.op != Op::begin_if) block.first_end = at;
        --depth;
      }
      open.pop_back();
    }
  }
  return blocks;
}

/// A block that records no nodes was most likely meant to change host state. An empty `CK_WHILE` is
/// not reported, since it may be a spin wait.
Mistakes find_empty_blocks(const std::vector<TracedBlock>& blocks, bool includes_loops) {
  Mistakes mistakes;
  for (const TracedBlock& block : blocks) {
    const bool is_branch = block.op == Op::begin_if;
    if (block.end != block.begin + (is_branch ? 2 : 1) || !(is_branch || includes_loops)) continue;
    mistakes.push_back(
        {block.site,
         formatted("{}: this {} does nothing on the device: if it changes a host variable, make "
                   "that a ck::Value{}",
                   to_string(block.site), block.macro(),
                   is_branch ? "; if it holds a plain continue, write CK_CONTINUE" : "")});
  }
  return mistakes;
}

void warn_once(const Mistakes& mistakes) {
  struct Warned {
    std::mutex mutex;
    std::set<std::pair<std::string, LogLevel>> lines;
  };
  static const Immortal<Warned> warned;
  for (const Mistake& mistake : mistakes) {
    std::unique_lock lock(warned->mutex);
    const bool is_new = warned->lines.emplace(to_string(mistake.site), mistake.level).second;
    lock.unlock();
    if (is_new) log_message(mistake.level, mistake.message);
  }
}

}  // namespace

std::string to_string(Site site) {
  return formatted("{}:{}", site.file != nullptr ? site.file : "", site.line);
}

void warn_of_mistakes(const Recorder& recorder, bool retraces) {
  const std::vector<TracedBlock> blocks = blocks_of(recorder.tape);
  retraces = retraces && recorder.tracer.is_repeatable;
  warn_once(find_plain_continues(blocks));
  if (retraces) warn_once(find_host_variables(recorder, blocks));
  warn_once(find_lost_stores(recorder.tape));
  // Generic code may leave a loop empty on purpose, so with retraces, loops are left to that check.
  warn_once(find_empty_blocks(blocks, !retraces));
}

}  // namespace cukiln::trace
