#pragma once

// A program while it is being decoded: ops on unlimited registers, in basic blocks.

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "cpu/decode/operation.hpp"
#include "cpu/execute/decoded_kernel.hpp"

namespace cukiln::cpu {

/// Where a value lives, which follows from how much it varies.
enum class Home : u8 {
  launch,      ///< The same for every thread of the grid: one row for all warps, computed once.
  block,       ///< The same for every thread of a block: one row, computed as the block starts.
  thread,      ///< Fixed for each thread, whatever its block: a row in each warp, computed once.
  convention,  ///< It carries something between caller and callee: a row that no other value uses.
  routine,     ///< It has a row only for as long as it is live.
};

struct ValueInfo {
  Width width = Width::word;
  Home home = Home::routine;
  bool is_temporary = false;  ///< Written once, and known only to the instruction that made it.
  Value renamed;              ///< The variable that has taken this temporary's place.
  u32 row = 0;                ///< Among its routine's rows of its width, once they are allocated.
};

using Values = std::vector<Value>;
using Label = u32;
inline constexpr u32 no_routine = ~u32{0};
inline constexpr Label no_label = ~Label{0};

struct Step {
  Handler run = nullptr;
  Values results;
  Values sources;
  Options options;
  u32 site = 0;
  u32 callee = no_routine;
  bool is_pure = false;  ///< It does nothing but write its one result.
  Values kept;  ///< Of a call: the values that are live across it, once rows are allocated.
};

/// After its steps, lanes whose `condition` is true go to `taken`, and all others to `next`.
struct BasicBlock {
  std::vector<Step> steps;
  Value condition;
  Label taken = no_label;
  Label next = no_label;  ///< None after a return or an exit.
  u32 site = 0;
};

/// The code of one function. It begins at label 0.
struct Routine {
  std::vector<BasicBlock> blocks;
  std::size_t frame_bytes = 0;
  std::vector<Label> order;         ///< The blocks that can be reached, as they will stand.
  std::array<u32, 3> row_counts{};  ///< By width.
};

class Code {
 public:
  std::vector<ValueInfo> values;
  std::deque<Routine> routines;            ///< The kernel's is the first.
  std::array<std::vector<Step>, 3> setup;  ///< By the home of their results.
  DecodedKernel decoded;                   ///< Its tables. `assemble` adds the ops.

  Width width(Value value) const { return values[value.index].width; }
  bool is_uniform(Value value) const { return values[value.index].home <= Home::block; }
  bool is_invariant(Value value) const { return values[value.index].home <= Home::thread; }

  /// A register that may be written any number of times.
  Value variable(Width width, Home home = Home::routine);
  /// A register for one result of `perform`.
  Value temporary(Width width);
  Value constant(u64 bits, Width width = Width::word);
  /// A value that `run`, which has no sources, gives before any block starts or as each does.
  Value invariant(Home home, Width width, Handler run, Options options = {});

  /// Applies `operation` here, or once and for all if its sources never change.
  Value compute(const Operation& operation, Values sources);
  /// Adds an op that has effects, or that depends on more than its sources.
  Step& perform(Handler run, Values results, Values sources, Options options = {});
  void assign(Value variable, Value value);

  /// Sends what follows to the start of a routine.
  void begin_routine(u32 routine);
  Routine& routine() { return routines[routine_]; }
  void set_site(const Site& site);

  Label new_label();
  /// Goes on at `label`. The code so far falls through to it.
  void place(Label label);
  void jump(Label target);
  void branch(Value condition, bool is_negated, Label target);
  /// No lane passes this point.
  void end_path();

 private:
  BasicBlock& current() { return routine().blocks[label_]; }
  Value resolve(Value value) const;
  u32 site() const { return static_cast<u32>(decoded.sites.size() - 1); }

  std::map<std::pair<u64, Width>, Value> constants_;
  u32 routine_ = 0;
  Label label_ = 0;
};

}  // namespace cukiln::cpu
