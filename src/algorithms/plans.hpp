#pragma once

// The tuning parameters of the kernels. An algorithm checks its arguments, chooses a plan for their
// size, and runs it. Tests and the tuning benchmark pass their own plans to `*_with`.

#include <cukiln/algorithms.hpp>

#include <cstddef>

namespace cukiln::algorithms {

/// For `transform`, reductions and scans. In one step, a warp takes `rows` rows in a run, and each
/// lane has `group` neighbouring elements of each row.
struct PassPlan {
  int warps = 8;  ///< In a block.
  int rows = 1;
  int group = 1;
  int steps = 1;            ///< Steps per warp, in a reduction.
  int resident_blocks = 0;  ///< To fit on a multiprocessor; if 0, the assembler decides.
  int digit_bits = 5;       ///< log2 of the fan-out of a scan's tree of tiles.
};

void transform_with(const detail::Pass& pass, const PassPlan& plan);
void reduce_with(const detail::Pass& pass, const detail::AnyOperation& operation,
                 const PassPlan& plan);
void scan_with(const detail::Pass& pass, const detail::AnyOperation& operation,
               const PassPlan& plan);

/// For the functions of rows. A team of threads holds a row, or a piece of a longer one.
struct RowPlan {
  int team = 1;    ///< Threads: a power of two.
  int groups = 1;  ///< Groups per thread.
  int group = 1;   ///< Consecutive elements per group, moved in one access.
};

void rows_with(const detail::RowPass& pass, const RowPlan& plan);

struct GemmPlan {
  int rows, columns;            ///< Of the result, in a block.
  int k;                        ///< The terms of each sum that are copied at once.
  int warp_rows, warp_columns;  ///< Of the result, in a warp.
  int stages;                   ///< Pipeline stages in shared memory.
  int resident_blocks = 1;
  int splits = 1;       ///< How many blocks share each sum.
  int capability = 80;  ///< The compute capability whose instructions the kernel may use.

  /// Also decides whether the tensor cores are used: both need compute capability 8.0.
  bool has_cp_async() const { return capability >= 80; }
};

void gemm_with(const detail::Gemm& gemm, const GemmPlan& plan);

}  // namespace cukiln::algorithms
