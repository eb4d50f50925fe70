// Products by fused multiply-adds, which take the terms of each sum in order.

#include <algorithm>

#include "tiles/mma.hpp"

namespace cukiln::tiles {

/// A thread's numbers of a factor. Each is read when it is first needed, with its neighbours.
template <class T>
class FactorReader {
 public:
  /// A thread has runs of `neighbours` outer indices, the first at `first`.
  FactorReader(const SharedState& tile, const Value<unsigned>& first, int neighbours)
      : tile_(tile),
        together_(tile.is_transposed ? neighbours : std::min(16 / tile.element_size(), 4)),
        cursor_(tile, first, 0) {}

  const Value<T>& at(int outer, int k) {
    int& along = tile_.is_transposed ? outer : k;
    const int place = along % together_;
    along -= place;
    std::vector<Value<T>>& numbers = read_[{outer, k}];
    if (numbers.empty()) numbers = load_numbers<T>(cursor_.at(outer, k), tile_.type, together_);
    return numbers[place];
  }

 private:
  const SharedState& tile_;
  int together_;
  Cursor cursor_;
  std::map<std::pair<int, int>, std::vector<Value<T>>> read_;
};

template <class T>
void multiply_by_fma(TileState<T>& sum, const SharedState& a, const SharedState& b) {
  FactorReader<T> of_a(a, first_own_row(), 1), of_b(b, first_own_column(), 2);
  const int rows = sum.shape.own_rows(), columns = sum.shape.own_columns();
  // Serpentine order, so that each multiply-add shares a factor with the one before.
  const auto add_term = [&](int k, int j) {
    for (int step = 0; step < rows; ++step) {
      const int i = j % 2 == 0 ? step : rows - 1 - step;
      Value<T>& total = sum.values[sum.shape.place_of(i, j)];
      total = fma(of_a.at(own_row(i), k), of_b.at(own_column(j), k), total);
    }
  };
  // Two columns take four terms before the next are read. Of the orders, this leaves the assembler
  // with the fewest conflicts between banks of registers.
  constexpr int terms = 4;
  for (int first = 0; first < a.columns(); first += terms) {
    for (int j = 0; j < columns; j += 2) {
      for (int i = 0; i < 2 * terms; ++i) add_term(first + i / 2, j + i % 2);
    }
  }
}

template void multiply_by_fma(TileState<float>&, const SharedState&, const SharedState&);
template void multiply_by_fma(TileState<double>&, const SharedState&, const SharedState&);

}  // namespace cukiln::tiles
