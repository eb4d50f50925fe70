// The decoder's passes on random flow graphs, irreducible ones too, against plain data-flow
// analysis.

#include <gtest/gtest.h>

#include <bitset>
#include <random>

#include "cpu/decode/passes.hpp"

namespace cukiln::cpu {
namespace {

constexpr u32 value_count = 48, most_blocks = 600;

/// Mostly short branches. Each block reads a value, then writes one.
Routine random_routine(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](u32 limit) { return static_cast<u32>(random() % limit); };
  const u32 count = seed % 4 == 0 ? most_blocks : 2 + below(30);
  Routine routine;
  for (u32 i = 0; i < count; ++i) {
    // Some values are mentioned only early or only late, so that there are rows to share.
    const auto nearby = [&] {
      return Value{1 + (i * value_count / count + below(3)) % value_count};
    };
    BasicBlock& block = routine.blocks.emplace_back();
    block.steps.push_back({.results = {nearby()}, .sources = {nearby()}});
    if (i + 1 < count) block.next = i + 1;
    if (i + 1 == count || below(2) == 0) continue;
    block.condition = block.steps[0].results[0];
    block.taken =
        below(50) == 0 ? below(count) : std::min(i + below(9) - std::min(i, 2U), count - 1);
  }
  return routine;
}

std::vector<Label> successors_of(const BasicBlock& block) {
  std::vector<Label> successors{block.next, block.taken};
  std::erase(successors, no_label);
  return successors;
}

/// For each block, the least set with `sets[block] = transfer(block, those of its successors)`.
template <class Set, class Transfer>
std::vector<Set> flow_backward(const Routine& routine, Transfer transfer) {
  std::vector<Set> sets(routine.blocks.size());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (auto label = static_cast<Label>(sets.size()); label-- > 0;) {
      Set after;
      for (const Label next : successors_of(routine.blocks[label])) after |= sets[next];
      const Set before = transfer(label, after);
      has_grown |= std::exchange(sets[label], before) != before;
    }
  }
  return sets;
}

TEST(RandomRoutines, BranchBackwardOnlyWithinALoopThatStandsInOnePiece) {
  using Blocks = std::bitset<most_blocks>;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Routine routine = random_routine(seed);
    order_blocks(routine);
    const auto reach =
        flow_backward<Blocks>(routine, [](Label label, Blocks after) { return after.set(label); });
    ASSERT_EQ(routine.order.size(), reach[0].count()) << seed;
    std::vector<std::size_t> places(routine.blocks.size());
    for (std::size_t i = 0; i < routine.order.size(); ++i) places[routine.order[i]] = i;
    for (const Label label : routine.order) {
      for (const Label head : successors_of(routine.blocks[label])) {
        for (std::size_t at = places[head]; at < places[label]; ++at) {
          ASSERT_TRUE(reach[head][routine.order[at]] && reach[routine.order[at]][head]) << seed;
        }
      }
    }
  }
}

TEST(RandomRoutines, NeverWriteTheRowOfAValueThatIsYetToBeRead) {
  using Live = std::bitset<value_count + 1>;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Routine routine = random_routine(seed);
    std::vector<ValueInfo> values(value_count + 1);
    order_blocks(routine);
    allocate_rows(routine, values);
    std::vector<Live> live_after(routine.blocks.size());
    flow_backward<Live>(routine, [&](Label label, Live live) {
      const Step& step = routine.blocks[label].steps[0];
      live_after[label] = live;
      return live.reset(step.results[0].index).set(step.sources[0].index);
    });
    // A value that no path has written yet holds nothing to lose.
    std::vector<Live> written(routine.blocks.size());
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const Label label : routine.order) {
        const u32 result = routine.blocks[label].steps[0].results[0].index;
        const Live after = Live(written[label]).set(result);
        for (const Label next : successors_of(routine.blocks[label])) {
          has_grown |= (after & ~written[next]).any();
          written[next] |= after;
        }
      }
    }
    for (const Label label : routine.order) {
      const u32 result = routine.blocks[label].steps[0].results[0].index;
      for (u32 other = 1; other <= value_count; ++other) {
        if (other == result || !live_after[label][other] || !written[label][other]) continue;
        ASSERT_NE(values[other].row, values[result].row) << "seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace cukiln::cpu
