#pragma once

// `a` and `b` are alike: each has an outer index, the result's row or column, and the index k that
// is summed over. A block copies them tile by tile into a ring of stages in shared memory.

#include "algorithms/checks.hpp"
#include "algorithms/plans.hpp"
#include "algorithms/words.hpp"

namespace cukiln::algorithms {

inline int warps_in(const GemmPlan& plan) {
  return plan.rows / plan.warp_rows * (plan.columns / plan.warp_columns);
}

/// The layout of an operand's tile in a shared-memory stage. Floats are stored one line per k.
/// 16-bit numbers keep the matrix's layout, since `ldmatrix` can transpose them.
struct StagedTile {
  /// It has `outer` of the result's rows or columns, and begins `offset` bytes into the stage.
  StagedTile(const GemmPlan& plan, const Type& element, int outer, bool along_k, int offset);

  Type type;
  int element_size;
  bool is_k_major;    ///< Whether the matrix's lines run along k.
  bool is_turned;     ///< Whether the copy into the stage transposes the tile.
  int lines, length;  ///< Of the tile, as it is in the matrix.
  int pitch;          ///< Bytes between lines in the stage, padded against bank conflicts.
  int start, end;     ///< In the stage.

  /// The bytes between neighbours in the stage, along the outer index and along k.
  int outer_step() const { return is_k_major != is_turned ? pitch : element_size; }
  int k_step() const { return is_k_major != is_turned ? element_size : pitch; }
};

struct OperandTraits {
  int width;  ///< The bytes that a thread copies at once.
  bool is_a, is_transposed;
  /// Whether the matrix divides into whole tiles, across its lines and along them.
  bool has_all_lines, has_whole_lines;
};

/// The kernel's view of `a` or `b`. Constructed in the prologue (see prologue.hpp).
struct GemmOperand : StagedTile, Specialized<OperandTraits> {
  GemmOperand(const GemmPlan& plan, const AnyMatrix<const char>& matrix, bool is_left, int offset);

  Pointer<const char> first;
  Index stride;  ///< In bytes.
  Index outer_extent;
};

/// A thread's share of copying an operand's tiles, one after another.
class TileCopier {
 public:
  /// The first tile begins at `outer` and `k`, and the tiles end `k_left` further on. Past
  /// that and past the matrix's edge, they hold zeros.
  TileCopier(const GemmPlan& plan, const GemmOperand& operand, const Index& outer, const Index& k,
             const Value<int>& k_left);

  /// Starts part `part` of `parts` of the tile's copy. The last part advances to the next tile.
  void copy(const Pointer<char>& stage, int part = 0, int parts = 1);

 private:
  void copy_one(const Pointer<char>& stage, int line, int column) const;

  const GemmPlan& plan_;
  const GemmOperand& operand_;
  int across_, down_;  // Threads along a line, and across lines.
  Value<int> line_, column_;
  Value<int> target_;
  Pointer<const char> source_;
  Value<int> outer_left_, k_left_;
};

}  // namespace cukiln::algorithms
