#pragma once

#include <span>
#include <vector>

#include "cpu/execute/op.hpp"

namespace cukiln::cpu {

/// The threads of a block that share a program counter.
struct Path {
  const Op* next = nullptr;
  ThreadMask threads{};
};

/// Why `Block::run` returned.
enum class Outcome : std::uint8_t {
  finished,
  waiting,    ///< All its threads poll memory or the clock, or wait for those that do.
  preempted,  ///< The block has used up its time slice.
};

/// Chooses which threads of a block run next. One path is active, and the others wait. The path at
/// the lowest address goes first, so that threads which have parted meet again where their ways
/// join. A path that spins is set aside until the others have had their turn, so that all progress.
class Paths {
 public:
  Paths(unsigned threads, std::uint32_t warp_register_bytes, const Op* end);

  /// Makes all the threads live and active.
  void start();
  /// Makes one whole warp active, however few threads there are.
  void start_setup() {
    active_[0] = {.lanes = all_lanes};
    active_count_ = 1;
  }
  /// Gives the block a new turn.
  void resume();

  std::span<const Warp> active() const { return {active_.data(), active_count_}; }
  /// All the warps, each with its lanes that have not exited.
  std::span<const Warp> live() const { return {live_.data(), warp_count_}; }
  bool is_whole_block_active() const;

  /// The active path runs until it reaches this op or a later one.
  const Op* limit() const { return limit_; }
  /// Leaves the active path at `at`, and gives the op where the next one goes on. Null if none can.
  const Op* switch_path(const Op* at);
  /// After a null from `switch_path`. `finished` means only that no thread is ready.
  Outcome outcome() const { return outcome_; }

  /// The threads that are ready to go on at `at`, to add to.
  ThreadMask& ready_at(const Op* at);

  /// Keeps active the lanes that `keep(warp)` returns. The caller has put the others elsewhere.
  template <class Keep>
  void narrow(Keep keep) {
    unsigned kept = 0;
    for (Warp warp : active()) {
      warp.lanes = keep(warp);
      active_[kept] = warp;
      kept += warp.lanes != 0;
    }
    active_count_ = kept;
  }

  /// What a handler returns after `narrow`.
  const Op* after(const Op& op) const { return active_count_ > 0 ? &op + 1 : end_; }
  /// Ends the active path, whose lanes the caller has put elsewhere.
  const Op* suspend();
  const Op* exit();

  /// Notes that a thread polled memory or the clock, so it may be spinning.
  void note_poll() { has_polled_ = true; }

  /// Takes the active path back to `target`, after about `cost` ops since it was last there.
  const Op* loop_back(const Op* target, std::ptrdiff_t cost) {
    fuel_ -= cost * active_count_;
    return fuel_ < 0 || has_polled_ ? consider_yielding(target) : target;
  }

 private:
  const Op* consider_yielding(const Op* target);
  void add_active_to(ThreadMask& threads) const;

  std::array<Warp, max_warps> active_;
  unsigned active_count_ = 0;
  const Op* limit_;
  std::ptrdiff_t fuel_ = 0;
  bool has_polled_ = false;

  std::array<Warp, max_warps> live_;
  unsigned warp_count_;
  LaneMask last_warp_lanes_;
  const Op* end_;
  std::vector<Path> ready_;  // By falling address.
  std::vector<Path> set_aside_;
  unsigned threads_at_last_poll_ = 0;
  unsigned idle_rounds_ = 0;
  Outcome outcome_ = Outcome::finished;
};

}  // namespace cukiln::cpu
