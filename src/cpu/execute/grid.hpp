#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "cpu/execute/launch.hpp"
#include "cpu/execute/paths.hpp"

namespace cukiln::cpu {

class Children;
class GridRaces;

/// The tasks of a valid launch: the first runs it, and the last waits for its child grids too.
/// The caller orders and submits the first.
TaskSpan prepare_grid(Launch launch);

/// A running launch, which deals its blocks out to the workers. Normally a worker takes each block
/// to its end, so only one is resident for each core. A block that does not end in its turn is
/// parked; and when turns go by with none ending, more become resident, for they may be awaited.
class Grid {
 public:
  /// What one worker keeps from one turn to the next.
  struct WorkerState {
    std::unique_ptr<Block> block;
    std::uint64_t batch_size = 1;
  };

  explicit Grid(Launch launch);
  ~Grid();

  /// How many workers it can use.
  unsigned worker_limit() const;
  /// Runs some blocks, or part of one. Returns false once there is nothing left for this worker.
  bool take_turn(WorkerState& worker);

  const Launch& launch() const { return launch_; }
  std::uint64_t id() const { return id_; }
  /// The memory through which a cooperative grid synchronises, else null.
  Address workspace() const { return workspace_; }
  Children& children() const { return *children_; }
  GridRaces* races() const { return races_.get(); }

 private:
  struct Batch {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
  };

  bool claim(WorkerState& worker, Batch& batch, std::unique_ptr<Block>& parked);
  void run_batch(WorkerState& worker, Batch batch);
  void park(std::unique_ptr<Block> block, Outcome outcome, Batch unstarted);

  const Launch launch_;
  const std::uint64_t id_;
  const std::size_t max_parked_;
  const Address progress_;  // If not null, no block needs to start once this is cancelled.
  Address workspace_ = 0;
  std::unique_ptr<Children> children_;
  std::unique_ptr<GridRaces> races_;

  std::mutex mutex_;
  std::deque<Batch> unstarted_;  // In order.
  std::deque<std::unique_ptr<Block>> parked_;
  std::size_t admissions_ = 0;           // Blocks that may start although others are parked.
  std::atomic<std::size_t> stalls_ = 0;  // Grows with each turn that ends no block.
  bool has_waited_ = false;
};

}  // namespace cukiln::cpu
