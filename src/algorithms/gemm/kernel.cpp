#include "algorithms/gemm/kernel.hpp"

#include <algorithm>

#include "algorithms/gemm/result.hpp"
#include "algorithms/gemm/warp_product.hpp"

namespace cukiln::algorithms {
namespace {

using detail::Gemm;

/// The floats between the rows of a slice in shared memory, padded against bank conflicts.
int slice_pitch(const GemmPlan& plan) { return plan.warp_columns + 8; }

/// Resets `splits`, so that all split counts share one compiled kernel.
GemmPlan unsplit(GemmPlan plan) {
  plan.splits = 1;
  return plan;
}

struct GemmKernel {
  GemmKernel(const GemmPlan& planned, const Gemm& gemm)
      : plan(unsplit(planned)),
        a(plan, gemm.a, true, 0),
        b(plan, gemm.b, false, a.end),
        result(gemm),
        alpha(gemm.options.alpha),
        k(gemm.a.columns()),
        split_k(k_per_split(planned, gemm.a.columns())),
        tiles_down(divide_up(gemm.c.lines, plan.rows)),
        tiles_across(divide_up(gemm.c.length, plan.columns)) {}

  void run() const;

  Specialized<GemmPlan> plan;
  GemmOperand a, b;
  GemmResult result;
  Value<float> alpha;
  Index k, split_k;
  Value<unsigned> tiles_down, tiles_across;
};

class GemmBlock {
 public:
  GemmBlock(const GemmPlan& plan, const GemmKernel& kernel)
      : plan_(plan),
        kernel_(kernel),
        warp_(quotient(thread_index().x, warp_size)),
        warp_row_(quotient(warp_, plan.columns / plan.warp_columns) * plan.warp_rows),
        warp_column_(remainder(warp_, plan.columns / plan.warp_columns) * plan.warp_columns),
        product_(make_warp_product(plan, kernel.a, kernel.b, warp_row_, warp_column_)) {}

  void run() {
    find_tile();
    accumulate();
    store();
  }

 private:
  /// Blocks go column by column in bands of 8 tile rows, so concurrent ones share operands in L2.
  void find_tile() {
    constexpr unsigned band = 8;
    const Value<unsigned> in_band = band * kernel_.tiles_across;
    const Value<unsigned> top = block_index().x / in_band * band, place = block_index().x % in_band;
    const Value<unsigned> height = min(kernel_.tiles_down - top, band);
    row_ = cast<std::int64_t>(top + place % height) * plan_.rows;
    column_ = cast<std::int64_t>(place / height) * plan_.columns;
  }

  void commit_copies() const {
    if (plan_.has_cp_async()) instruction("cp.async.commit_group");
  }

  /// Waits for all but the latest `pending` tiles.
  void await_copies(int pending) const {
    if (plan_.has_cp_async()) instruction("cp.async.wait_group", pending);
    barrier();
  }

  // Software pipeline: while one tile is multiplied, the previous stage is refilled. The barrier
  // comes one step before the tile ends, so the next tile's first loads overlap that step.
  void accumulate() {
    const Index first = block_index().y * kernel_.split_k;
    const Value<int> k = min(kernel_.k - first, kernel_.split_k);
    TileCopier a(plan_, kernel_.a, row_, first, k), b(plan_, kernel_.b, column_, first, k);
    const int stage_bytes = kernel_.b.end, last_stage = (plan_.stages - 1) * stage_bytes;
    CK_FOR (stage, 0, last_stage, stage_bytes, Unroll{1}) {
      a.copy(memory_ + stage);
      b.copy(memory_ + stage);
      commit_copies();
    }
    await_copies(plan_.stages - 2);
    product_->load(memory_, 0);

    const int steps = product_->steps(), parts = steps - 1;
    Value<int> read = 0, written = last_stage;
    CK_FOR (done, 0, k, plan_.k, Unroll{1}) {
      for (int step = 0; step < steps; ++step) {
        if (step == steps - 1) {
          await_copies(plan_.stages - 2);
          written = read;
          read = select(read == last_stage, 0, read + stage_bytes);
        }
        product_->load(memory_ + read, (step + 1) % steps);
        if (step < parts) {
          a.copy(memory_ + written, step, parts);
          b.copy(memory_ + written, step, parts);
          if (step == parts - 1) commit_copies();
        }
        product_->multiply(step);
      }
    }
    await_copies(0);
  }

  // The result passes through shared memory, so that rows are written whole and the epilogue is
  // traced a few times rather than once for each register.
  void store() const {
    const int pitch = slice_pitch(plan_), slices = plan_.warp_rows / slice_rows;
    const int group = kernel_.result.group_size, in_row = plan_.warp_columns / group;
    constexpr int batch = 4;
    const Pointer<float> staged = memory_.as<float>() + warp_ * (slice_rows * pitch);
    CK_FOR (slice, 0, slices, Unroll{1}) {
      for (int each = 0; each < slices; ++each) {
        CK_IF (slice == each) product_->write(each, kernel_.alpha, staged, pitch);
      }
      warp_barrier();
      CK_FOR (first, lane_index(), slice_rows * in_row, batch * warp_size, Unroll{1}) {
        std::vector<ProductGroup> groups;
        groups.reserve(batch);
        for (int i = 0; i < batch; ++i) {
          const Value<unsigned> place = first + i * warp_size;
          const Value<int> row = quotient(place, in_row), column = remainder(place, in_row) * group;
          const Pointer<const char> from = (staged + (row * pitch + column)).as<const char>();
          groups.push_back({row_ + (warp_row_ + slice * slice_rows + row),
                            column_ + (warp_column_ + column),
                            load_floats(from, type_of<float>, group)});
        }
        kernel_.result.store(std::move(groups), block_index().y);
      }
      warp_barrier();
    }
  }

  const GemmPlan& plan_;
  const GemmKernel& kernel_;
  Pointer<char> memory_ = dynamic_shared<char>();
  Value<unsigned> warp_;
  Value<int> warp_row_, warp_column_;  // Within the block's tile.
  Index row_, column_;                 // Of the block's tile, within `c`.
  std::unique_ptr<WarpProduct> product_;
};

void GemmKernel::run() const { GemmBlock(plan, *this).run(); }

}  // namespace

std::size_t gemm_shared_bytes(const GemmPlan& plan, const Type& type) {
  int stage = 0;
  for (const int outer : {plan.rows, plan.columns}) {
    stage = std::max(StagedTile(plan, type, outer, true, stage).end,
                     StagedTile(plan, type, outer, false, stage).end);
  }
  return std::max(plan.stages * stage, warps_in(plan) * slice_rows * slice_pitch(plan) * 4);
}

std::size_t k_per_split(const GemmPlan& plan, std::size_t k) {
  constexpr std::size_t most = std::size_t{1} << 30;  // A block counts in an int.
  return std::min(round_up(divide_up(k, plan.splits), plan.k), most);
}

void launch_gemm(const GemmPlan& plan, const Gemm& gemm) {
  const std::size_t k = gemm.a.columns();
  const Dim3 grid{divide_up(gemm.c.lines, plan.rows) * divide_up(gemm.c.length, plan.columns),
                  divide_up(k, k_per_split(plan, k))};
  const int threads = warps_in(plan) * warp_size;
  gemm.device.launch(
      {grid, threads, gemm_shared_bytes(plan, gemm.a.type), gemm.stream},
      [&] { trace_body(GemmKernel(plan, gemm)); },
      {.name = "gemm",
       .bounds = {.block = threads, .min_blocks_per_multiprocessor = plan.resident_blocks}});
}

}  // namespace cukiln::algorithms
