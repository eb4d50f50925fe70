// gemm beside cuBLAS, and with an epilogue beside PyTorch.

#include "algorithms/gemm_problem.hpp"
#include "algorithms/groups.hpp"
#include "algorithms/python_peer.hpp"
#include "examples/tiles/gemm.hpp"

namespace cukiln::bench {
namespace {

/// Gives the share of cuBLAS's throughput that `ours(operands)` reaches.
template <class T, class Ours>
double compare_with_cublas(const Work& work, GemmProblem<T>& problem, Ours ours) {
  const Contender theirs = timed([&] { problem.run_peer(problem.next()); }, work.calls());
  return compare(
      work, [&] { ours(problem.next()); }, {{problem.peer_name, theirs}},
      [&] { problem.check(ours); });
}

/// Gives our share of cuBLAS's throughput, or 0 if the row did not finish.
template <class T>
double gemm_row(Runner& runner, const GemmCase& shape, double target) {
  const Work work = GemmProblem<T>::work_of(shape, target);
  double share = 0;
  runner.row(work.name, [&] {
    GemmProblem<T> problem(shape);
    share = compare_with_cublas(work, problem, [&](auto& set) { problem.run_ours(set); });
  });
  return share;
}

void geometric_mean_row(Runner& runner, const std::vector<double>& shares, double target) {
  const std::string name = formatted("geometric mean of those {}", shares.size());
  runner.row(name, [&] {
    double logarithms = 0;
    for (const double share : shares) {
      if (share == 0) throw Error("a row has no result");
      logarithms += std::log(share);
    }
    const double mean = std::exp(logarithms / double(shares.size()));
    print_row(name, formatted("{:48.3f}x{}", mean, verdict(target, mean)));
  });
}

void example_gemm_row(Runner& runner) {
  const GemmCase shape;
  const Work work = GemmProblem<BFloat16>::work_of(shape, 0.85, "example gemm");
  runner.row(work.name, [&] {
    GemmProblem<BFloat16> problem(shape);
    const auto matrix = [](const TensorView<BFloat16>& tensor) {
      return MatrixView(tensor.buffer(), tensor.size(-2), tensor.size(-1));
    };
    compare_with_cublas(work, problem, [&](auto& set) {
      ::tile_gemm(gpu(), matrix(set.a), matrix(set.b), matrix(set.c));
    });
  });
}

/// GELU in its tanh form.
enum class Activation { gelu, fast_gelu, relu };

Value<float> activate(Value<float> x, Activation activation) {
  if (activation == Activation::relu) return max(x, 0.0F);
  const Value<float> inner = x * (0.7978845608F + 0.7978845608F * 0.044715F * x * x);
  return 0.5F * x *
         (1.0F + (activation == Activation::fast_gelu ? fast::tanh(inner) : cukiln::tanh(inner)));
}

}  // namespace

void compare_large_gemms(Runner& runner) {
  std::vector<double> shares;
  for (GemmCase shape :
       {GemmCase{2048, 2048, 2048}, {4096, 4096, 4096}, {8192, 8192, 8192}, {2048, 14'336, 4096}}) {
    for (const bool is_b_transposed : {false, true}) {
      shape.is_b_transposed = is_b_transposed;
      shares.push_back(gemm_row<BFloat16>(runner, shape, 0.92));
      shares.push_back(gemm_row<Half>(runner, shape, 0.92));
    }
  }
  geometric_mean_row(runner, shares, 0.97);
  example_gemm_row(runner);
}

void compare_narrow_gemms(Runner& runner) {
  constexpr double target = 0.9;
  const std::vector<GemmCase> shapes{{4095, 4097, 4093},
                                     {1024, 1024, 1024},
                                     {128, 128, 128},
                                     {.m = 16, .n = 8192, .k = 8192, .is_memory_bound = true},
                                     {.m = 65536, .n = 32, .k = 1024, .is_memory_bound = true},
                                     {.m = 64, .n = 64, .k = 1 << 20, .is_memory_bound = true}};
  for (const GemmCase& shape : shapes) gemm_row<Half>(runner, shape, target);
  for (const GemmCase& shape : shapes) gemm_row<float>(runner, shape, target);
  for (const int m : {1, 128}) {
    for (const auto [n, k] : {std::array{4096, 14'336}, {14'336, 4096}}) {
      gemm_row<BFloat16>(runner,
                         {.m = m, .n = n, .k = k, .is_b_transposed = true, .is_memory_bound = true},
                         target);
    }
  }
  gemm_row<BFloat16>(runner, {.m = 512, .n = 512, .k = 512, .batch = 64, .is_memory_bound = true},
                     target);
}

void compare_gemm_types(Runner& runner) {
  gemm_row<float>(runner, {}, 0.85);
  gemm_row<float>(runner, {.is_b_transposed = true}, 0);
  gemm_row<float>(runner, {.tf32 = true}, 0);
  gemm_row<float>(runner, {.is_b_transposed = true, .tf32 = true}, 0);
  gemm_row<double>(runner, {}, 0.85);
  gemm_row<Float8E4M3>(runner, {.is_b_transposed = true}, 0.9);
}

namespace {

void fused_row(Runner& runner, const char* name, double target, Activation activation) {
  const GemmCase shape{.m = 8192, .n = 4096, .k = 1024, .is_b_transposed = true};
  const Work work = GemmProblem<BFloat16>::work_of(shape, target, name);
  runner.row(work.name, [&] {
    // Small weights keep the products where GELU curves, so that the check sees it.
    constexpr float weight_amplitude = 0.125F;
    GemmProblem<BFloat16> problem(shape, weight_amplitude);
    const auto bias = random_buffer<BFloat16>(shape.n);
    const auto residual = random_buffer<BFloat16>(shape.m * shape.n);
    problem.options.epilogue = [&](auto value, auto row, auto column) {
      return activate(value + bias[column], activation) + residual[row * shape.n + column];
    };
    const auto pytorch = [&](bool is_compiled) {
      return python_turn(
          formatted("fused m={} n={} k={} amplitude={} is_compiled={:d} is_relu={:d}", shape.m,
                    shape.n, shape.k, weight_amplitude, is_compiled,
                    activation == Activation::relu),
          work.calls());
    };
    const auto ours = [&](auto& set) { problem.run_ours(set); };
    compare(
        work, [&] { ours(problem.next()); },
        {{"PyTorch eager", pytorch(false)}, {"torch.compile", pytorch(true)}},
        [&] { problem.check(ours); });
  });
}

}  // namespace

void compare_fused_gemm(Runner& runner) {
  fused_row(runner, "fused GELU", 1.1, Activation::gelu);
  fused_row(runner, "by fast::tanh", 0, Activation::fast_gelu);
  fused_row(runner, "fused ReLU", 1.1, Activation::relu);
}

}  // namespace cukiln::bench
