#pragma once

#include "algorithms/gemm/problem.hpp"

namespace cukiln::algorithms {

struct ResultTraits {
  bool has_beta, has_epilogue, is_swapped, is_transposed;
};

/// Adds `beta * c` to an element of the scaled product, and applies the user's epilogue.
/// Constructed in the prologue.
template <class T>
class GemmResult : public Specialized<ResultTraits> {
 public:
  explicit GemmResult(const GemmProblem& gemm);

  Value<T> operator()(Value<T> value, const Index& outer, const Index& inner, const Index& row,
                      const Index& column) const;

  /// A consumer calls this before it sums a tile, so that what the tile's elements will load is in
  /// the L2 by then. `row` and `column` count tiles.
  void prefetch(const Index& outer, const Index& inner, const Value<int>& row,
                const Value<int>& column, int rows, int columns) const;

  const Strided c;
  const Value<unsigned> inner_batches;

 private:
  Value<T> apply_epilogue(const Value<T>& value, const Index& batch, const Index& row,
                          const Index& column) const;

  const BasicGemmOptions<T>& options_;
  Value<T> beta_;
  Index first_row_, first_column_, rows_, columns_;
};

/// Sums `parts`, which is `{splits, batches, rows, columns}` with perhaps no splits, in order, and
/// stores the results to `c`.
void finish_splits(const GemmProblem& gemm, const AnyTensor<char>& parts);

}  // namespace cukiln::algorithms
