#pragma once

#include <cukiln/algorithms/matrix_view.hpp>
#include <cukiln/lambda.hpp>

#include <cstdint>
#include <functional>
#include <type_traits>

namespace cukiln {

/// What `gemm` does with the product.
struct GemmOptions {
  float alpha = 1;  ///< The factor of the product. If 0, `a` and `b` are not read.
  float beta = 0;   ///< The factor of the old `c`. If 0, `c` is not read.
  /// Gives what to store for an element of the result. It is traced several times.
  ///
  ///     [&](auto value, auto row, auto column) { return value * gain[row] + bias[column]; }
  std::function<Value<float>(Value<float>, Value<std::int64_t>, Value<std::int64_t>)> epilogue{};
};

namespace detail {

struct Gemm {
  const Device& device;
  AnyMatrix<const char> a, b;
  AnyMatrix<char> c;
  const Stream& stream;
  const GemmOptions& options;
};

void run_gemm(const Gemm& gemm);

}  // namespace detail

/// `c = epilogue(alpha * a * b + beta * c)`, summed in float. `a` and `b` are both float, or both
/// Half or BFloat16, which the tensor cores multiply. `c` is of their type, or float. Any of the
/// three may be transposed. The result has the same bits on every run.
///
///     ck::gemm(device, ck::MatrixView(x, m, k), ck::MatrixView(w, n, k).transposed(),
///              ck::MatrixView(y, m, n));
template <class A, class B, class C>
void gemm(const Device& device, const MatrixView<A>& a, const MatrixView<B>& b,
          const MatrixView<C>& c, const Stream& stream = {}, const GemmOptions& options = {}) {
  static_assert(std::is_same_v<const A, const B>, "gemm: a and b must have one type");
  static_assert(std::is_same_v<const C, const A> || std::is_same_v<const C, const float>,
                "gemm: c must have the type of a and b, or float");
  detail::run_gemm({device, detail::erase<const char>(a), detail::erase<const char>(b),
                    detail::erase<char>(c), stream, options});
}

}  // namespace cukiln
