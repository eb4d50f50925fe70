#pragma once

#include "algorithms/checks.hpp"
#include "algorithms/plans.hpp"
#include "algorithms/words.hpp"

namespace cukiln::algorithms {

/// Neighbours in a row of the product, already times alpha.
struct ProductGroup {
  Index row, column;
  Floats values;
};

struct ResultTraits {
  std::uint8_t group_size;  ///< The most neighbours that can be stored at once.
  bool has_beta;
};

/// Where the product goes: beta, the epilogue and `c`, which is not transposed. A prologue makes
/// it.
class GemmResult : public Specialized<ResultTraits> {
 public:
  explicit GemmResult(const detail::Gemm& gemm);

  const Index rows, columns;

  /// Stores those that are within `c`. A split product has a matrix like `c` for each split, one
  /// below the other.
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
