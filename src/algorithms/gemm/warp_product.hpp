#pragma once

#include <memory>

#include "algorithms/gemm/operand.hpp"

namespace cukiln::algorithms {

/// A warp hands over its part of the result in slices of this many rows.
inline constexpr int slice_rows = 16;

/// A warp's part of the result, in registers. It goes through a tile's k in an even number of
/// steps, and can hold the operands of two, so that one loads while the other is multiplied.
class WarpProduct {
 public:
  virtual ~WarpProduct() = default;

  virtual int steps() const = 0;
  virtual void load(const Pointer<const char>& stage, int step) = 0;
  virtual void multiply(int step) = 0;
  /// Writes a slice times `alpha`, in rows that are `pitch` floats apart.
  virtual void write(int slice, const Value<float>& alpha, const Pointer<float>& to,
                     int pitch) const = 0;
};

/// By fused multiply-adds for floats, and on the tensor cores for 16-bit numbers. The warp's part
/// begins at `row` and `column` of the block's.
std::unique_ptr<WarpProduct> make_warp_product(const GemmPlan& plan, const GemmOperand& a,
                                               const GemmOperand& b, const Value<int>& row,
                                               const Value<int>& column);

}  // namespace cukiln::algorithms
