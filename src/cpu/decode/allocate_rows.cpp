#include <algorithm>
#include <queue>
#include <unordered_map>
#include <utility>

#include "cpu/decode/passes.hpp"

namespace cukiln::cpu {
namespace {

/// A value's live interval. A step reads at an even position and writes at the following odd one,
/// so a result may reuse the row of a source.
struct Lifetime {
  Value value;
  u32 begin = ~u32{0};
  u32 end = 0;
  std::vector<Label> written_in;
  std::vector<Label> needed_by;  ///< The blocks that read the value before writing it.

  void include(u32 position) {
    begin = std::min(begin, position);
    end = std::max(end, position);
  }
};

class Liveness {
 public:
  Liveness(Routine& routine, const std::vector<ValueInfo>& values)
      : values_(values), blocks_(routine.blocks.size()) {
    for (const Label label : routine.order) scan(routine.blocks[label], label);
    find_loops(routine);
    for (u32 i = 0; i < lifetimes.size(); ++i) {
      if (!extend(lifetimes[i], i)) cover_loops(lifetimes[i]);
    }
    std::ranges::sort(lifetimes, {}, &Lifetime::begin);
  }

  std::vector<Lifetime> lifetimes;           ///< Sorted by `begin`.
  std::vector<std::pair<u32, Step*>> calls;  ///< Each call, with its position.

 private:
  struct BlockInfo {
    u32 begin = 0;
    u32 end = 0;
    std::vector<Label> predecessors;
    u32 writes = ~u32{0};  // `writes` and `needs` are visit marks for `extend`.
    u32 needs = ~u32{0};
  };

  /// The range of positions that a backward branch spans.
  struct Loop {
    u32 begin, end;
  };

  void scan(BasicBlock& block, Label label) {
    blocks_[label].begin = position_;
    for (Step& step : block.steps) {
      if (step.callee != no_routine) calls.emplace_back(position_, &step);
      for (const Value source : step.sources) mention(source, label, false);
      ++position_;
      for (const Value result : step.results) mention(result, label, true);
      ++position_;
    }
    if (block.condition) mention(block.condition, label, false);
    blocks_[label].end = position_ + 1;
    position_ += 2;
    if (block.condition) blocks_[block.taken].predecessors.push_back(label);
    if (block.next != no_label) blocks_[block.next].predecessors.push_back(label);
  }

  void mention(Value value, Label label, bool is_written) {
    if (values_[value.index].home != Home::routine) return;
    const auto [entry, is_new] = indices_.try_emplace(value.index, lifetimes.size());
    if (is_new) lifetimes.push_back({value});
    Lifetime& lifetime = lifetimes[entry->second];
    lifetime.include(position_);
    if (!lifetime.written_in.empty() && lifetime.written_in.back() == label) return;
    (is_written ? lifetime.written_in : lifetime.needed_by).push_back(label);
  }

  void find_loops(const Routine& routine) {
    for (const Label label : routine.order) {
      const BlockInfo& head = blocks_[label];
      for (const Label predecessor : head.predecessors) {
        const u32 end = blocks_[predecessor].end;
        if (end < head.begin) continue;
        if (loops_.empty() || loops_.back().end < head.begin) loops_.push_back({head.begin, end});
        loops_.back().end = std::max(loops_.back().end, end);
      }
    }
  }

  /// Extends the interval backwards from each use to the definitions. Returns false after too many
  /// edges, since many values live across many blocks would take quadratic time.
  bool extend(Lifetime& lifetime, u32 mark) {
    constexpr std::size_t most_edges = 256;
    for (const Label label : lifetime.written_in) blocks_[label].writes = mark;
    pending_ = lifetime.needed_by;
    for (std::size_t edges = 0; !pending_.empty();) {
      BlockInfo& block = blocks_[pending_.back()];
      pending_.pop_back();
      if (std::exchange(block.needs, mark) == mark) continue;
      edges += block.predecessors.size();
      if (edges > most_edges) return false;
      lifetime.include(block.begin);
      for (const Label predecessor : block.predecessors) {
        lifetime.include(blocks_[predecessor].end);
        if (blocks_[predecessor].writes != mark) pending_.push_back(predecessor);
      }
    }
    return true;
  }

  /// The fallback for `extend`: only a loop can keep a value live outside its defs and uses.
  void cover_loops(Lifetime& lifetime) const {
    for (const u32 position : {lifetime.begin, lifetime.end}) {
      const auto loop = std::ranges::lower_bound(loops_, position, {}, &Loop::end);
      if (loop == loops_.end() || loop->begin > position) continue;
      lifetime.include(loop->begin);
      lifetime.include(loop->end);
    }
  }

  const std::vector<ValueInfo>& values_;
  std::vector<BlockInfo> blocks_;
  std::vector<Loop> loops_;  // Sorted, with overlapping loops merged.
  std::vector<Label> pending_;
  std::unordered_map<u32, std::size_t> indices_;
  u32 position_ = 0;
};

}  // namespace

// Linear-scan allocation. Divergent lanes can share a row, since each lane has its own column.
// Columns line up only among rows of equal width, so each width is allocated separately.
void allocate_rows(Routine& routine, std::vector<ValueInfo>& values) {
  const Liveness liveness(routine, values);
  using Ending = std::pair<u32, u32>;  // The interval's end, and the value's index.
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> live;
  std::array<std::vector<u32>, 3> free_rows;  // LIFO, for cache locality.

  for (const Lifetime& lifetime : liveness.lifetimes) {
    for (; !live.empty() && live.top().first < lifetime.begin; live.pop()) {
      const ValueInfo& dead = values[live.top().second];
      free_rows[static_cast<std::size_t>(dead.width)].push_back(dead.row);
    }
    ValueInfo& value = values[lifetime.value.index];
    const auto width = static_cast<std::size_t>(value.width);
    if (free_rows[width].empty()) free_rows[width].push_back(routine.row_counts[width]++);
    value.row = free_rows[width].back();
    free_rows[width].pop_back();
    live.emplace(lifetime.end, lifetime.value.index);

    auto call =
        std::ranges::lower_bound(liveness.calls, lifetime.begin, {}, &std::pair<u32, Step*>::first);
    for (; call != liveness.calls.end() && call->first < lifetime.end; ++call) {
      call->second->kept.push_back(lifetime.value);
    }
  }
}

}  // namespace cukiln::cpu
