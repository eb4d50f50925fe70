// The host side of gemm: checks the arguments, aligns the operands and sums split-K results.

#include "algorithms/gemm/choice.hpp"
#include "algorithms/gemm/result.hpp"

namespace cukiln::algorithms {
namespace {

using detail::Gemm;

void check_gemm(const Gemm& gemm) {
  if (gemm.a.columns() != gemm.b.rows()) {
    refuse("gemm", "a is " + shape_of(gemm.a) + " and b is " + shape_of(gemm.b) +
                       ", but a must have as many columns as b has rows");
  }
  const detail::MatrixLayout product{gemm.a.rows(), gemm.b.columns()};
  if (product.rows() != gemm.c.rows() || product.columns() != gemm.c.columns()) {
    refuse("gemm", "the product is " + shape_of(product) + ", but c is " + shape_of(gemm.c));
  }
  if (overlap(region_of(gemm.a), region_of(gemm.c))) refuse("gemm", "c overlaps a");
  if (overlap(region_of(gemm.b), region_of(gemm.c))) refuse("gemm", "c overlaps b");
}

/// Returns `matrix`, or an aligned, padded copy if the kernel needs one (as floats before sm_80).
AnyMatrix<const char> readable(const GemmPlan& plan, const Gemm& gemm,
                               const AnyMatrix<const char>& matrix) {
  const Region region = region_of(matrix);
  const bool is_aligned =
      access_width(region.address | region.stride | region.length) == widest_access;
  if (matrix.type == type_of<float> || (plan.has_cp_async() && is_aligned)) return matrix;

  AnyMatrix<const char> copy = matrix;
  if (!plan.has_cp_async()) copy.type = type_of<float>;
  const auto group = static_cast<int>(widest_access / copy.type.size);
  copy.stride = round_up(matrix.length, group);
  const auto bytes = gemm.device.allocate<char>(copy.lines * copy.stride * copy.type.size,
                                                stream_or_default(gemm.device, gemm.stream));
  const auto copy_group = [&](const Index& place, const Index& line) {
    const Pointer<const char> from = matrix.bytes;
    const Pointer<char> to = bytes;
    const Index length = matrix.length, from_stride = matrix.stride, to_stride = copy.stride;
    with_constants([&] {
      const Index column = place * group;
      const Value<int> count = min(length - column, group);
      const Pointer<const char> first = from + (line * from_stride + column) * matrix.type.size;
      Floats values;
      for (int i = 0; i < group; ++i) {
        const auto at = first + min(i, count - 1) * static_cast<int>(matrix.type.size);
        values.push_back(select(i < count, load_floats(at, matrix.type, 1)[0], 0.0F));
      }
      store_floats(to + (line * to_stride + column) * copy.type.size, copy.type, values);
    });
  };
  gemm.device.parallel_for({copy.stride / group, copy.lines}, copy_group, gemm.stream,
                           {.name = "gemm_align"});
  copy.bytes = bytes;
  return copy;
}

/// Sums the split-K results in `parts` (possibly none) in order, and stores the sum to `c`.
void finish_splits(const Gemm& gemm, const Buffer<const float>& parts) {
  const auto finish_element = [&](const Index& column, const Index& row) {
    const GemmResult result(gemm);
    const Pointer<const float> from = parts;
    const Index size = size_argument(parts.size());
    with_constants([&] {
      std::vector<ProductGroup> sum;
      sum.push_back({row, column, Floats(1)});
      CK_FOR (at, row * result.columns + column, size, result.rows * result.columns, Unroll{8}) {
        sum[0].values[0] += from[at];
      }
      result.store(std::move(sum), 0);
    });
  };
  gemm.device.parallel_for({gemm.c.length, gemm.c.lines}, finish_element, gemm.stream,
                           {.name = "gemm_finish"});
}

/// Calls `run` with the same product, transposed if necessary so that `c` is row-major.
void with_upright_result(const Gemm& gemm, const std::function<void(const Gemm&)>& run) {
  if (!gemm.c.is_transposed) return run(gemm);
  GemmOptions options{gemm.options.alpha, gemm.options.beta};
  if (gemm.options.epilogue) {
    options.epilogue = [&](const auto& value, const auto& row, const auto& column) {
      return gemm.options.epilogue(value, column, row);
    };
  }
  Gemm turned{gemm.device, gemm.b, gemm.a, gemm.c, gemm.stream, options};
  turned.a.is_transposed = !turned.a.is_transposed;
  turned.b.is_transposed = !turned.b.is_transposed;
  turned.c.is_transposed = false;
  run(turned);
}

}  // namespace

void gemm_with(const Gemm& gemm, const GemmPlan& plan) {
  const auto a = readable(plan, gemm, gemm.a), b = readable(plan, gemm, gemm.b);
  const std::size_t splits = divide_up(a.columns(), k_per_split(plan, a.columns()));
  if (splits == 1) return launch_gemm(plan, {gemm.device, a, b, gemm.c, gemm.stream, gemm.options});

  const std::size_t rows = gemm.c.lines, columns = gemm.c.length;
  const auto parts = gemm.device.allocate<float>(splits * rows * columns,
                                                 stream_or_default(gemm.device, gemm.stream));
  launch_gemm(plan, {gemm.device,
                     a,
                     b,
                     detail::erase<char>(MatrixView(parts, rows, columns)),
                     gemm.stream,
                     {.alpha = gemm.options.alpha}});
  finish_splits(gemm, parts);
}

}  // namespace cukiln::algorithms

void cukiln::detail::run_gemm(const Gemm& gemm) {
  using namespace algorithms;
  check_gemm(gemm);
  if (gemm.c.lines == 0 || gemm.c.length == 0) return;
  with_upright_result(gemm, [](const Gemm& upright) {
    if (upright.a.columns() == 0 || upright.options.alpha == 0) return finish_splits(upright, {});
    gemm_with(upright, plan_gemm(upright));
  });
}
