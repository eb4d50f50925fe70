#include "algorithms/gemm/operand.hpp"

#include <algorithm>

namespace cukiln::algorithms {
namespace {

/// No copy reaches past a line: compute-sanitizer reports that, even with a shorter source size.
int copy_width(const AnyMatrix<const char>& matrix) {
  const Region region = region_of(matrix);
  const std::size_t width = access_width(region.address | region.stride | region.length);
  return static_cast<int>(matrix.type.size == 4 ? width : widest_access);
}

}  // namespace

StagedTile::StagedTile(const GemmPlan& plan, const Type& element, int outer, bool along_k,
                       int offset)
    : type(element),
      element_size(static_cast<int>(type.size)),
      is_k_major(along_k),
      is_turned(along_k && element_size == 4),
      lines(along_k ? outer : plan.k),
      length(along_k ? plan.k : outer),
      pitch((is_turned ? lines : length) * element_size + static_cast<int>(widest_access)),
      start(offset),
      end(start + (is_turned ? length : lines) * pitch) {}

GemmOperand::GemmOperand(const GemmPlan& plan, const AnyMatrix<const char>& matrix, bool is_left,
                         int offset)
    : StagedTile(plan, algorithms::Specialized(matrix.type), is_left ? plan.rows : plan.columns,
                 is_left != matrix.is_transposed, offset),
      Specialized({is_turned || !plan.has_cp_async() ? element_size : copy_width(matrix), is_left,
                   matrix.is_transposed, matrix.lines % lines == 0, matrix.length % length == 0}),
      first(matrix.bytes),
      stride(matrix.stride * element_size),
      outer_extent(is_a ? matrix.rows() : matrix.columns()) {}

// For a transposing copy, eight threads per line put a warp's words in different banks.
TileCopier::TileCopier(const GemmPlan& plan, const GemmOperand& operand, const Index& outer,
                       const Index& k, const Value<int>& k_left)
    : plan_(plan),
      operand_(operand),
      across_(std::min(operand.length * operand.element_size / operand_.width,
                       operand.is_turned ? 8 : warps_in(plan) * warp_size)),
      down_(warps_in(plan) * warp_size / across_),
      line_(quotient(thread_index().x, across_)),
      column_(remainder(thread_index().x, across_) * (operand_.width / operand.element_size)),
      source_(operand.first),
      k_left_(k_left) {
  const bool along_k = operand.is_k_major;
  target_ = operand.start + (along_k ? line_ : column_) * operand.outer_step() +
            (along_k ? column_ : line_) * operand.k_step();
  source_ += ((along_k ? outer : k) + line_) * operand_.stride +
             ((along_k ? k : outer) + column_) * operand.element_size;
  outer_left_ = min(operand.outer_extent - outer, along_k ? operand.lines : operand.length);
}

void TileCopier::copy(const Pointer<char>& stage, int part, int parts) {
  const int apart = across_ * operand_.width / operand_.element_size,
            in_line = operand_.length / apart;
  const int count = std::max(operand_.lines / down_, 1) * in_line;
  for (int i = count * part / parts; i < count * (part + 1) / parts; ++i) {
    if (down_ <= operand_.lines) {
      copy_one(stage, i / in_line * down_, i % in_line * apart);
    } else {
      CK_IF (line_ < operand_.lines) copy_one(stage, 0, i * apart);
    }
  }
  if (part + 1 < parts) return;
  k_left_ -= plan_.k;
  source_ += plan_.k * (operand_.is_k_major ? Index(operand_.element_size) : operand_.stride);
}

/// `line` and `column` count from the thread's first.
void TileCopier::copy_one(const Pointer<char>& stage, int line, int column) const {
  const bool along_k = operand_.is_k_major;
  const Pointer<const char> from =
      source_ + operand_.stride * line + column * operand_.element_size;
  const Pointer<char> to = stage + target_ +
                           ((along_k ? line : column) * operand_.outer_step() +
                            (along_k ? column : line) * operand_.k_step());

  // Bounds are tested only where the matrix does not divide into whole tiles.
  const Value<int> lines_left = (along_k ? outer_left_ : k_left_) - line_;
  const Value<int> columns_left = (along_k ? k_left_ : outer_left_) - column_;
  Value<bool> is_outside = k_left_ <= 0;
  if (!operand_.has_all_lines) is_outside |= lines_left <= line;
  if (!operand_.has_whole_lines) is_outside |= columns_left <= column;

  if (!plan_.has_cp_async()) {
    Value<float> value = 0;
    CK_IF (!is_outside) value = *from.as<const float>();
    *to.as<float>() = value;
    return;
  }
  const char* const mnemonic = operand_.width == 16 ? "cp.async.cg.shared.global.L2::128B"
                                                    : "cp.async.ca.shared.global.L2::128B";
  instruction(mnemonic, to, from, operand_.width, is_outside);
}

}  // namespace cukiln::algorithms
