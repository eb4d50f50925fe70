#pragma once

#include "algorithms/checks.hpp"
#include "algorithms/plans.hpp"
#include "algorithms/words.hpp"

namespace cukiln::algorithms {

/// Consecutive elements of a row of the product, already multiplied by alpha.
struct ProductGroup {
  Index row, column;
  Floats values;
};

struct ResultTraits {
  std::uint8_t group_size;  ///< The most consecutive elements in one store.
  bool has_beta;
};

/// Applies beta and the epilogue, and stores to a row-major `c`. Constructed in the prologue.
class GemmResult : public Specialized<ResultTraits> {
 public:
  explicit GemmResult(const detail::Gemm& gemm);

  const Index rows, columns;

  /// Stores the groups that lie within `c`. Under split-K, the output holds one matrix of `c`'s
  /// shape for each split, one below the other.
  void store(std::vector<ProductGroup> groups, const Index& split) const;

 private:
  Value<float> apply_epilogue(const Value<float>& value, const Index& row,
                              const Index& column) const;

  Specialized<Type> type_;
  const decltype(GemmOptions::epilogue)& epilogue_;
  Pointer<char> c_;
  Index stride_;
  Value<float> beta_;
};

}  // namespace cukiln::algorithms
