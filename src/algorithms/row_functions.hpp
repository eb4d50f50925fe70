#pragma once

#include "algorithms/row_piece.hpp"

namespace cukiln::algorithms {

/// The arithmetic of a function of rows. A row that is one piece goes through `whole`. A longer
/// one goes through the other three, a launch for each.
struct RowSteps {
  void (*whole)(RowPiece& piece);
  /// Reduces a piece to the statistics that `merge` needs.
  Value<double2> (*summarize)(RowPiece& piece);
  /// From the summaries of a row to its coefficients.
  Value<float4> (*merge)(const TracedRows& rows, const Team& team,
                         const Pointer<const double2>& summaries);
  void (*finish)(RowPiece& piece, const Value<float4>& coefficients);
};

const RowSteps& steps_of(RowFunction function);

}  // namespace cukiln::algorithms
