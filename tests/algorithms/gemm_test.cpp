#include <optional>

#include "algorithms/gemm/choice.hpp"
#include "fixtures.hpp"

namespace cukiln::test {
namespace {

using algorithms::GemmPlan;

struct GemmCase {
  std::size_t m, n, k;
  int transposes = 0;      ///< A bit each for a, b and c.
  std::size_t align = 1;   ///< Strides are multiples of this.
  std::size_t offset = 0;  ///< Of each matrix in its allocation.
  GemmOptions options{};
  std::function<double(double, std::size_t, std::size_t)> epilogue{};  ///< On the host.
  std::optional<GemmPlan> plan{};
};

/// A matrix on the device, with its memory as doubles on the host.
template <class T>
struct Mirrored {
  MatrixView<T> view;
  std::vector<double> memory;

  std::size_t row_step() const { return view.is_transposed() ? 1 : view.stride(); }
  std::size_t column_step() const { return view.is_transposed() ? view.stride() : 1; }
  double* at(std::size_t row, std::size_t column) {
    return &memory[row * row_step() + column * column_step()];
  }
};

class Gemm : public AlgorithmTest {
 protected:
  /// The gaps between its lines hold NaN, which must neither spread nor be overwritten.
  template <class T>
  Mirrored<T> random_matrix(std::size_t rows, std::size_t columns, const GemmCase& shape, int bit) {
    const bool is_transposed = (shape.transposes & bit) != 0;
    if (is_transposed) std::swap(rows, columns);
    const std::size_t stride = (columns + shape.align - 1) / shape.align * shape.align;
    auto values = random<T>(rows == 0 ? 0 : (rows - 1) * stride + columns);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i % stride >= columns) values[i] = static_cast<T>(std::nan(""));
    }
    const MatrixView view(upload_at(shape.offset, values), rows, columns, stride);
    return {is_transposed ? view.transposed() : view, {values.begin(), values.end()}};
  }

  template <class T, class Result = T>
  void expect_right(const GemmCase& shape) {
    auto a = random_matrix<T>(shape.m, shape.k, shape, 1);
    auto b = random_matrix<T>(shape.k, shape.n, shape, 2);
    auto c = random_matrix<Result>(shape.m, shape.n, shape, 4);
    if (shape.plan) {
      algorithms::gemm_with({checked(),
                             detail::erase<const char>(a.view),
                             detail::erase<const char>(b.view),
                             detail::erase<char>(c.view),
                             {},
                             shape.options},
                            *shape.plan);
    } else {
      gemm(checked(), a.view, b.view, c.view, {}, shape.options);
    }

    const std::size_t along_a = a.column_step(), along_b = b.row_step();
    for (std::size_t i = 0; i < shape.m; ++i) {
      for (std::size_t j = 0; j < shape.n; ++j) {
        double sum = 0;
        if (shape.k != 0) {
          const double *row = a.at(i, 0), *column = b.at(0, j);
          for (std::size_t k = 0; k < shape.k; ++k) sum += row[k * along_a] * column[k * along_b];
        }
        double& result = *c.at(i, j);
        result = shape.options.alpha * sum + shape.options.beta * result;
        if (shape.epilogue) result = shape.epilogue(result, i, j);
      }
    }
    EXPECT_TRUE(all_near(c.view.buffer().download(), c.memory, 2e-7 * double(shape.k + 8),
                         2 * rounding<Result>))
        << shape.m << " x " << shape.n << " x " << shape.k << ' ' << to_string(type_of<T>)
        << ", transposes " << shape.transposes << ", tile " << (shape.plan ? shape.plan->rows : 0);
  }

  /// With whole tiles and with ragged ones, and a longer k than the stages hold.
  template <class T>
  void expect_each_plan_right() {
    int turn = 0;
    for (const auto& [plan, speed] : algorithms::gemm_candidates(type_of<T>)) {
      if (algorithms::gemm_shared_bytes(plan, type_of<T>) > device().info().max_shared_bytes)
        continue;
      const std::size_t m = plan.rows, n = plan.columns, k = plan.k * (plan.stages + 1);
      expect_right<T, float>({m, n, k, turn++ % 4, 8, 0, {}, {}, plan});
      expect_right<T, float>({m + 3, n - 8, k - 8, turn++ * 3 % 4, 16, 0, {}, {}, plan});
      ++turn;
    }
  }
};
CUKILN_INSTANTIATE_ON_BOTH_DEVICES(Gemm);

TEST_P(Gemm, TakesEveryCombinationOfTransposes) {
  for (int transposes = 0; transposes < 8; ++transposes) {
    const GemmCase shape{37, 50, 43, transposes, 8, 0, {.alpha = 0.5, .beta = -2}};
    expect_right<float>(shape);
    expect_right<Half>(shape);
  }
}

TEST_P(Gemm, TakesAnyShape) {
  for (const auto [m, n, k] : {std::array<std::size_t, 3>{0, 5, 5},
                               {5, 0, 5},
                               {5, 7, 0},
                               {1, 1, 1},
                               {1, 300, 20},
                               {300, 1, 20},
                               {3, 5, 2100},
                               {64, 64, 64}}) {
    expect_right<float>({m, n, k, 0, 1, 0, {.beta = 1}});
    expect_right<BFloat16>({m, n, k});
  }
}

TEST_P(Gemm, TakesUnalignedSlices) {
  for (const std::size_t offset : {1, 2}) {
    expect_right<float>({20, 34, 18, 0, 2, offset});
    expect_right<Half, float>({20, 34, 18, 3, 2, offset});
  }
}

TEST_P(Gemm, IsRightByEachPlanForFloats) { expect_each_plan_right<float>(); }

TEST_P(Gemm, IsRightByEachPlanForTheTensorCores) { expect_each_plan_right<Half>(); }

TEST_P(Gemm, IsRightWithManyTilesWithSplitSumsAndForOldGpus) {
  GemmPlan plan{16, 32, 16, 16, 32, 2};
  expect_right<float>({170, 70, 20, 0, 1, 0, {}, {}, plan});
  plan.splits = 3;
  expect_right<float>({20, 40, 100, 2, 1, 0, {.alpha = 2, .beta = 3}, {}, plan});
  plan.capability = 75;
  expect_right<float>({20, 40, 100, 0, 1, 0, {}, {}, plan});
  expect_right<Half>({20, 40, 100, 3, 1, 0, {}, {}, plan});
}

TEST_P(Gemm, AppliesAnEpilogueWithTheRowAndColumn) {
  const auto bias = random(45);
  const auto on_device = upload_at(0, bias);
  const float slope = 0.01F;
  GemmCase shape{21, bias.size(), 30};
  shape.options = {.beta = 0.5, .epilogue = [&](auto value, auto row, auto column) {
                     return max(value + on_device[column], slope * row);
                   }};
  shape.epilogue = [&](double value, std::size_t row, std::size_t column) {
    return std::max(value + bias[column], slope * double(row));
  };
  for (const std::size_t k : {30, 0, 1100}) {
    shape.k = k;
    shape.transposes ^= 4;
    expect_right<float>(shape);
    expect_right<BFloat16>(shape);
  }
}

TEST_P(Gemm, DoesNotReadWhatAFactorOfZeroLeavesOut) {
  const auto filled = [](float value) {
    return MatrixView(upload_at(0, std::vector(4, value)), 2, 2);
  };
  const auto c = filled(std::nanf(""));
  gemm(checked(), filled(1), filled(3), c);
  EXPECT_THAT(c.buffer().download(), testing::Each(6));
  gemm(checked(), filled(std::nanf("")), filled(1), c, {}, {.alpha = 0, .beta = 2});
  EXPECT_THAT(c.buffer().download(), testing::Each(12));
}

TEST_P(Gemm, TakesBlocksOfOneMatrix) {
  const auto memory = checked().upload<float>({0, 1, 2, 3, 4, 5, 6, 7, 8});
  const MatrixView left(memory.slice(3), 2, 1, 3), top(memory.slice(1), 1, 2, 3);
  gemm(checked(), left, top, MatrixView(memory.slice(4), 2, 2, 3), {}, {.alpha = -1, .beta = 1});
  EXPECT_THAT(memory.download(), testing::ElementsAre(0, 1, 2, 3, 1, -1, 6, 1, -4));
}

TEST_P(Gemm, RefusesWhatDoesNotFit) {
  const auto memory = device().zeros<float>(100);
  const MatrixView a(memory, 2, 3), b(memory.slice(10), 3, 4), c(memory.slice(50), 2, 4);
  EXPECT_ERROR(ArgumentError, gemm(device(), a, b.transposed(), c), "gemm: ", "a is 2 x 3",
               "b is 4 x 3");
  EXPECT_ERROR(ArgumentError, gemm(device(), a, b, c.transposed()), "product is 2 x 4",
               "c is 4 x 2");
  EXPECT_ERROR(ArgumentError, gemm(device(), a, b, MatrixView(memory, 2, 4)), "c overlaps a");
  EXPECT_ERROR(ArgumentError, gemm(device(), a, b, MatrixView(memory.slice(21), 2, 4)),
               "c overlaps b");
}

}  // namespace
}  // namespace cukiln::test
