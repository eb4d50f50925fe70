#include "algorithms/gemm/warp_product.hpp"

#include <array>

namespace cukiln::algorithms {
namespace {

/// A lane's double-buffered registers for one operand: 16 bytes at every `apart`th outer index.
template <class T>
class Fragments {
 public:
  /// The lane's first fragment is at `outer` and `k` of the tile.
  Fragments(const GemmOperand& operand, int extent, int apart, const Value<int>& outer,
            const Value<int>& k)
      : count(extent / apart),
        operand_(operand),
        apart_(apart),
        offset_(operand.start + outer * operand.outer_step() + k * operand.k_step()),
        registers_(2 * count) {}

  const int count;

  Value<Vector<T, 4>>& at(int step, int index) { return registers_[step % 2 * count + index]; }

  /// Calls `read(registers, address)` for each fragment.
  template <class Read>
  void load(const Pointer<const char>& stage, int step, int k, Read read) {
    const Pointer<const char> first = stage + offset_;
    for (int i = 0; i < count; ++i) {
      read(at(step, i), first + (i * apart_ * operand_.outer_step() + k * operand_.k_step()));
    }
  }

 private:
  const GemmOperand& operand_;
  int apart_;
  Value<int> offset_;
  std::vector<Value<Vector<T, 4>>> registers_;
};

/// The lanes form 4 rows of 8, and each has squares of 4 x 4 sums. In every four lanes, two pairs
/// read the same words of each operand, which shared memory then serves in half the time.
class FloatProduct final : public WarpProduct {
 public:
  FloatProduct(const GemmPlan& plan, const GemmOperand& a, const GemmOperand& b,
               const Value<int>& row, const Value<int>& column)
      : k_(plan.k),
        lane_row_((lane_index() & 1) << 2 | (lane_index() & 16) >> 1),
        lane_column_((lane_index() & 14) << 1),
        a_(a, plan.warp_rows, slice_rows, row + lane_row_, 0),
        b_(b, plan.warp_columns, 32, column + lane_column_, 0),
        columns_(4 * b_.count),
        sums_(4 * a_.count * columns_) {}

  int steps() const override { return k_; }

  void load(const Pointer<const char>& stage, int step) override {
    const auto read = [](auto& registers, const Pointer<const char>& from) {
      registers = *from.as<const Vector<float, 4>>();
    };
    a_.load(stage, step, step, read);
    b_.load(stage, step, step, read);
  }

  // Serpentine order, so that each multiply-add shares a factor with the one before.
  void multiply(int step) override {
    const int rows = 4 * a_.count;
    for (int i = 0; i < rows * columns_; ++i) {
      const int row = i / columns_,
                column = row % 2 == 0 ? i % columns_ : columns_ - 1 - i % columns_;
      Value<float>& sum = sums_[row * columns_ + column];
      sum = fma(a_.at(step, row / 4)[row % 4], b_.at(step, column / 4)[column % 4], sum);
    }
  }

  void write(int slice, const Value<float>& alpha, const Pointer<float>& to,
             int pitch) const override {
    const Pointer<float> own = to + (lane_row_ * pitch + lane_column_);
    for (int row = 0; row < 4; ++row) {
      for (int i = 0; i < b_.count; ++i) {
        const Value<float>* const sum = &sums_[(4 * slice + row) * columns_ + 4 * i];
        *(own + (row * pitch + 32 * i)).as<float4>() = {alpha * sum[0], alpha * sum[1],
                                                        alpha * sum[2], alpha * sum[3]};
      }
    }
  }

 private:
  int k_;
  Value<int> lane_row_, lane_column_;
  Fragments<float> a_, b_;
  int columns_;
  Floats sums_;
};

/// Multiplies with `mma.m16n8k16`. One `ldmatrix` loads 16 x 16 numbers as four 8 x 8 matrices.
class TensorProduct final : public WarpProduct {
 public:
  TensorProduct(const GemmPlan& plan, const GemmOperand& a, const GemmOperand& b,
                const Value<int>& row, const Value<int>& column)
      : k_(plan.k),
        is_half_(a.type == type_of<Half>),
        reads_{reader_for(a), reader_for(b)},
        a_(fragments_of(a, plan.warp_rows, row, 8, 16)),
        b_(fragments_of(b, plan.warp_columns, column, 16, 8)),
        columns_(2 * b_.count),
        sums_(a_.count * columns_) {}

  int steps() const override { return k_ / 16; }

  void load(const Pointer<const char>& stage, int step) override {
    a_.load(stage, step, 16 * step, reads_[0]);
    b_.load(stage, step, 16 * step, reads_[1]);
  }

  void multiply(int step) override {
    const char* const mnemonic = is_half_ ? "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                                          : "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32";
    for (int row = 0; row < a_.count; ++row) {
      for (int i = 0; i < columns_; ++i) {
        const int column = row % 2 == 0 ? i : columns_ - 1 - i;
        const Value<float4>& sum = sums_[row * columns_ + column];
        const std::span b(b_.at(step, column / 2).begin() + column % 2 * 2, 2);
        instruction(mnemonic, sum, a_.at(step, row), b, sum);
      }
    }
  }

  void write(int slice, const Value<float>& alpha, const Pointer<float>& to,
             int pitch) const override {
    const Pointer<float> own =
        to + (quotient(lane_index(), 4) * pitch + remainder(lane_index(), 4) * 2);
    for (int column = 0; column < columns_; ++column) {
      const Value<float4>& sum = sums_[slice * columns_ + column];
      *(own + 8 * column).as<float2>() = {alpha * sum.x, alpha * sum.y};
      *(own + 8 * (column + pitch)).as<float2>() = {alpha * sum.z, alpha * sum.w};
    }
  }

 private:
  struct Reader {
    const char* mnemonic;

    void operator()(const Value<Vector<unsigned, 4>>& to, const Pointer<const char>& from) const {
      instruction(mnemonic, to, from);
    }
  };

  static Reader reader_for(const GemmOperand& operand) {
    return {operand.is_k_major ? "ldmatrix.sync.aligned.m8n8.x4.shared.b16"
                               : "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16"};
  }

  /// Each lane addresses a row of one 8 x 8 matrix, chosen by its index's `outer_bit` and `k_bit`.
  static Fragments<unsigned> fragments_of(const GemmOperand& operand, int extent,
                                          const Value<int>& first, int outer_bit, int k_bit) {
    const Value<int> lane = lane_index();
    Value<int> outer = first + quotient(lane & outer_bit, outer_bit / 8);
    Value<int> k = quotient(lane & k_bit, k_bit / 8);
    (operand.is_k_major ? outer : k) += lane & 7;
    return {operand, extent, 16, outer, k};
  }

  int k_;
  bool is_half_;
  std::array<Reader, 2> reads_;
  Fragments<unsigned> a_, b_;
  int columns_;
  std::vector<Value<float4>> sums_;
};

}  // namespace

std::unique_ptr<WarpProduct> make_warp_product(const GemmPlan& plan, const GemmOperand& a,
                                               const GemmOperand& b, const Value<int>& row,
                                               const Value<int>& column) {
  if (a.element_size == 4) return std::make_unique<FloatProduct>(plan, a, b, row, column);
  return std::make_unique<TensorProduct>(plan, a, b, row, column);
}

}  // namespace cukiln::algorithms
