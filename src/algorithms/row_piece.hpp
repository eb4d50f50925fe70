#pragma once

#include <functional>

#include "algorithms/plans.hpp"
#include "algorithms/team.hpp"

namespace cukiln::algorithms {

using detail::RowFunction;
using detail::RowPass;

inline std::size_t piece_size(const RowPlan& plan) {
  return static_cast<std::size_t>(plan.team) * plan.groups * plan.group;
}

struct RowTraits {
  RowFunction function;
  bool has_weight, has_bias;
  bool is_split;              ///< Whether a row has several pieces.
  std::uint8_t whole_groups;  ///< Groups per thread that need no bounds check.
};

/// The kernels' view of a RowPass. Constructed in the prologue (see prologue.hpp).
struct TracedRows : Specialized<RowTraits> {
  TracedRows(const RowPlan& planned, const RowPass& pass);

  Specialized<RowPlan> plan;
  Specialized<Type> type;
  Pointer<const char> input, weight, bias;
  Pointer<char> output;
  Index length, input_stride, output_stride;
  Value<unsigned> pieces;  ///< In a row.
  Value<float> epsilon;
};

/// A row, or a piece of a long one, as floats in a team's registers.
class RowPiece {
 public:
  /// Loads piece number `holder.job`. Pieces are numbered row after row.
  RowPiece(const TracedRows& traced, const Team& holder);

  const TracedRows& rows;
  const Team& team;
  const Index row;
  const Index first_column;
  const Value<int> count;  ///< The number of columns in the piece.

  /// Visits each of the thread's values.
  void for_each(const std::function<void(Value<float>&)>& visit);
  /// Writes the values times `factor`, with the weight and the bias.
  void store(const Value<float>& factor) const;

 private:
  /// Calls `visit` with each group that is within the row, and its distance in bytes.
  void for_each_group(const std::function<void(int, int)>& visit) const;

  Value<int> own_column_;  // The thread's first column, within the piece.
  std::vector<Floats> groups_;
};

}  // namespace cukiln::algorithms
