#include "cpu/execute/block.hpp"

#include <algorithm>

#include "cpu/checks/races.hpp"
#include "cpu/checks/report.hpp"
#include "cpu/execute/grid.hpp"

namespace cukiln::cpu {

Block::Block(Grid& its_grid)
    : grid(its_grid),
      launch(grid.launch()),
      paths(launch.threads(), launch.decoded().warp_register_bytes,
            std::to_address(launch.decoded().ops.end())),
      barriers(*this),
      rendezvous(*this),
      memory(*this),
      races(grid.races() ? std::make_unique<BlockRaces>(*this, *grid.races()) : nullptr),
      registers_(launch.register_bytes()) {
  run_setup(launch.decoded().setup.launch);
  paths.start();
  for (const Op& op : launch.decoded().setup.thread) op.run(op, *this);
}

Block::~Block() = default;

void Block::start(std::uint64_t index) {
  index_ = index;
  run_setup(launch.decoded().setup.block);
  paths.start();
  barriers.reset();
  memory.reset();
  if (races) races->reset();
  next_ = &launch.decoded().ops[launch.decoded().entry];
}

Outcome Block::run() {
  paths.resume();
  memory.forget_lookups();
  const Op* op = next_ ? std::exchange(next_, nullptr) : paths.switch_path(nullptr);
  for (; op; op = paths.switch_path(op)) {
    while (op < paths.limit()) op = op->run(*op, *this);
  }
  const bool has_threads = std::ranges::any_of(paths.live(), &Warp::lanes);
  if (paths.outcome() == Outcome::finished && has_threads) throw deadlock_fault(*this);
  return paths.outcome();
}

void Block::fail(const Op& op, unsigned thread, CUresult status, std::string_view what) const {
  throw thread_fault(*this, op, thread, status, what);
}

// Setup ops write rows that all warps share, so a single full warp runs them.
void Block::run_setup(std::span<const Op> ops) {
  paths.start_setup();
  for (const Op& op : ops) op.run(op, *this);
}

}  // namespace cukiln::cpu
