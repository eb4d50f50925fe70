// Times the plans of gemm and attention on a GPU, beside the one that each chooses. The arguments
// choose among `rates`, `wide`, `epilogue`, `shapes` and `attention`.

#include <cukiln/error.hpp>

#include <future>
#include <set>

#include "algorithms/attention/problem.hpp"
#include "algorithms/gemm/choice.hpp"
#include "algorithms/workload.hpp"
#include "support/format.hpp"

namespace cukiln::bench {
namespace {

using algorithms::AttentionPlan;
using algorithms::GemmPlan;
using algorithms::Imposed;

std::string name_of(const GemmPlan& plan) {
  return formatted("{}x{}x{}B, consumers {}/{}, cluster {}, resident {}, splits {}{}{}", plan.rows,
                   plan.columns, plan.k_bytes, plan.consumers, plan.across, plan.cluster,
                   plan.resident_blocks, plan.splits, plan.is_swapped != 0 ? ", swapped" : "",
                   plan.capability != 0 ? ", mma.sync" : "");
}

std::string name_of(const AttentionPlan& plan) {
  return formatted("{} consumers, {} keys, stages {}+{}, resident {}, turns {}, splits {}{}",
                   plan.consumers, plan.keys, plan.query_stages, plan.key_stages,
                   plan.resident_blocks, plan.takes_turns, plan.splits,
                   plan.capability != 0 ? ", mma.sync" : "");
}

/// Prints the time of the library's own choice and of the `shown` best plans, and the terms that a
/// multiprocessor sums in a nanosecond.
template <class Plan>
void sweep(const std::string& title, double terms, const std::vector<Plan>& plans,
           std::size_t shown, const std::function<void()>& run) {
  std::vector<std::function<void()>> calls{run};
  for (const Plan& plan : plans)
    calls.emplace_back([&] {
      Imposed<Plan> imposed(plan);
      run();
    });
  std::vector<std::future<void>> builds;
  builds.reserve(calls.size());
  for (const auto& call : calls) builds.push_back(std::async(std::launch::async, call));
  std::vector<Contender> contenders;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    try {
      builds[i].get();
      contenders.push_back(timed(calls[i], terms > 2e10 ? 3 : 10));
      names.push_back(i == 0 ? "chosen" : name_of(plans[i - 1]));
    } catch (const BuildError& error) {
      std::printf("%s is skipped: %s\n", i == 0 ? "the chosen plan" : name_of(plans[i - 1]).c_str(),
                  error.what());
    }
  }
  const auto times = medians(contenders, 5);
  std::multiset<std::pair<double, std::string>> ranked;
  for (std::size_t i = 0; i < times.size(); ++i) ranked.emplace(times[i], names[i]);
  std::printf("%s\n", title.c_str());
  for (std::size_t place = 0; const auto& [time, name] : ranked) {
    if (place++ >= shown && name != "chosen") continue;
    std::printf("  %8.1f us %6.0f  %s\n", time * 1e6,
                terms / time / 1e9 / gpu().info().multiprocessors, name.c_str());
  }
  std::fflush(stdout);
}

template <class T>
Buffer<T> random_factors(std::size_t count) {
  if constexpr (sizeof(T) == 1) {
    const auto bytes = gpu().allocate<std::uint8_t>(count);
    const auto bits = random_buffer<float>(count);
    gpu().parallel_for(count, [&](auto i) { bytes[i] = cast<int>(bits[i] * 1e6F) & 0xBF; });
    return bytes.as<T>();
  } else {
    return random_buffer<T>(count);
  }
}

struct Shape {
  std::size_t m, n, k, batches = 1;
  bool is_b_transposed = false;
};

/// With `varies`, it also swaps the factors and splits the sums.
template <class T, class C = T>
void sweep_gemm(const Shape& it, bool varies, std::vector<GemmPlan> plans = {},
                const BasicGemmOptions<detail::SumOf<C>>& options = {}) {
  const TensorView a(random_factors<T>(it.batches * it.m * it.k), {it.batches, it.m, it.k});
  const auto of_b = random_factors<T>(it.batches * it.k * it.n);
  const auto b = it.is_b_transposed ? TensorView(of_b, {it.batches, it.n, it.k}).transposed()
                                    : TensorView(of_b, {it.batches, it.k, it.n});
  const TensorView c(gpu().allocate<C>(it.batches * it.m * it.n), {it.batches, it.m, it.n});
  for (auto [plan, rate] :
       algorithms::gemm_candidates(type_of<T>, options.tf32, gpu().info().capability)) {
    for (plan.is_swapped = 0; plan.is_swapped <= int{varies}; ++plan.is_swapped) {
      const std::size_t tiles = it.batches *
                                tiles::count(plan.is_swapped != 0 ? it.n : it.m, plan.rows) *
                                tiles::count(plan.is_swapped != 0 ? it.m : it.n, plan.columns);
      const auto most =
          static_cast<int>(gpu().info().multiprocessors * plan.resident_blocks / tiles);
      plan.splits = 1;
      if (most < 16 || it.k < 4096) plans.push_back(plan);
      plan.splits = most;
      if (most > 1 && it.k > 256) plans.push_back(plan);
    }
  }
  const algorithms::GemmProblem problem{.device = &gpu(),
                                        .a = a.template erased<const char>(),
                                        .b = b.template erased<const char>(),
                                        .c = c.template erased<char>(),
                                        .is_tf32 = options.tf32};
  const auto choice = algorithms::plan_gemm(problem);
  sweep(formatted("{} {} x {} x {} x {}{}{}: {:.1f} us expected of {}, for {} rows",
                  to_string(type_of<T>), it.batches, it.m, it.n, it.k,
                  it.is_b_transposed ? ", b^T" : "", options.epilogue ? ", epilogue" : "",
                  choice.microseconds, name_of(choice.plan), choice.leading_rows),
        double(it.batches * it.m * it.n * it.k), plans, varies ? 6 : plans.size() + 1,
        [&] { gemm(gpu(), a, b, c, {}, options); });
}

void sweep_rates() {
  constexpr Shape large{4224, 4096, 4096};  // It fills the waves of 132 multiprocessors.
  constexpr Shape with_weights{4096, 4096, 4096, 1, true};
  sweep_gemm<BFloat16>(large, false, {{256, 128, 64, 2, 2, 1, 1, 1, 0, 80}});
  sweep_gemm<Float8E4M3, BFloat16>(
      with_weights, false,
      {{128, 256, 128, 2, 1, 2, 1}, {256, 128, 128, 2, 1, 2, 1}, {128, 256, 256, 2, 1, 2, 1}});
  const std::vector<GemmPlan> for_floats{
      {256, 128, 128, 2, 2, 1, 1}, {256, 128, 32, 2, 2, 1, 1}, {256, 128, 64, 4, 4, 1, 1},
      {256, 96, 64, 3, 3, 1, 1},   {256, 64, 64, 1, 1, 1, 2},  {256, 64, 64, 2, 2, 1, 1, 1, 0, 80}};
  sweep_gemm<float>(large, false, for_floats);
  sweep_gemm<float>({4224, 4096, 4096, 1, true}, false, for_floats);
}

void sweep_wide_rates() {
  sweep_gemm<float>({4224, 4096, 4096}, false, {}, {.tf32 = true});
  sweep_gemm<double>({4224, 4096, 4096}, false);
}

void sweep_epilogue() {
  const auto bias = random_buffer<BFloat16>(4096), residual = random_buffer<BFloat16>(8192 * 4096);
  const auto epilogue = [&](auto sum, auto row, auto column) {
    const auto x = sum + bias[column];
    return 0.5F * x * (1 + tanh(0.7978846F * (x + 0.044715F * x * x * x))) +
           residual[row * 4096 + column];
  };
  sweep_gemm<BFloat16>({8192, 4096, 1024, 1, true}, false,
                       {{128, 128, 128, 1, 1, 1, 2},
                        {128, 128, 128, 1, 1, 2, 2},
                        {128, 128, 64, 1, 1, 2, 2},
                        {128, 128, 64, 1, 1, 1, 2},
                        {256, 128, 128, 4, 1, 1, 1},
                        {128, 192, 128, 2, 1, 1, 1},
                        {192, 128, 128, 3, 1, 1, 1}},
                       {.epilogue = epilogue});
}

void sweep_shapes() {
  const std::array<Shape, 6> narrow{{{4095, 4097, 4093},
                                     {1024, 1024, 1024},
                                     {128, 128, 128},
                                     {16, 8192, 8192},
                                     {65536, 32, 1024},
                                     {64, 64, 1 << 20}}};
  for (const Shape& shape : narrow) sweep_gemm<Half>(shape, true);
  for (const Shape& shape : narrow) sweep_gemm<float>(shape, true);
  for (const std::size_t m : {1, 128}) {
    sweep_gemm<BFloat16>({m, 4096, 14336, 1, true}, true);
    sweep_gemm<BFloat16>({m, 14336, 4096, 1, true}, true);
  }
  sweep_gemm<BFloat16>({512, 512, 512, 64}, true, {{128, 128, 128, 1, 1, 2, 2}});
  sweep_gemm<BFloat16>({2048, 2048, 2048}, true);
}

struct Heads {
  std::size_t batch, heads, key_heads, queries, keys, size;
};

void sweep_attention(const Heads& it, const AttentionOptions& options,
                     const std::vector<AttentionPlan>& plans) {
  const auto tensor = [&](std::size_t heads, std::size_t length) {
    return TensorView(random_buffer<BFloat16>(it.batch * heads * length * it.size),
                      {it.batch, heads, length, it.size});
  };
  const auto q = tensor(it.heads, it.queries), output = tensor(it.heads, it.queries);
  const auto k = tensor(it.key_heads, it.keys), v = tensor(it.key_heads, it.keys);
  sweep(formatted("attention {} x {} x {} x {}, {} keys{}{}", it.batch, it.heads, it.queries,
                  it.size, it.keys, options.causal ? ", causal" : "",
                  options.score ? ", soft cap and window" : ""),
        double(it.batch * it.heads * it.queries * it.keys * it.size) * (options.causal ? 1 : 2),
        plans, plans.size() + 1, [&] { attention(gpu(), q, k, v, output, {}, options); });
}

void sweep_attention() {
  for (const bool causal : {false, true}) {
    sweep_attention({4, 16, 16, 4096, 4096, 128}, {.causal = causal},
                    {{2, 128, 2, 2}, {2, 128, 1, 2}, {2, 64, 1, 4}});
  }
  sweep_attention({4, 32, 32, 4096, 4096, 64}, {.causal = true},
                  {{3, 128, 2, 3}, {3, 128, 2, 3, 1, 0}, {3, 96, 2, 4}, {2, 192, 2, 3, 1, 0}});
  sweep_attention({4, 8, 8, 4096, 4096, 256}, {}, {});
  sweep_attention({32, 32, 8, 1, 4096, 128}, {}, {{1, 128, 1, 3}, {1, 64, 1, 4}});
  sweep_attention({1, 32, 8, 1, 32768, 128}, {},
                  {{1, 128, 1, 3, 1, 1, 16}, {1, 64, 1, 4, 1, 1, 16}, {1, 64, 1, 5, 1, 1, 16}});
}

}  // namespace
}  // namespace cukiln::bench

int main(int count, char** words) {
  const std::set<std::string> chosen(words + 1, words + count);
  const auto wants = [&](const char* name) { return chosen.empty() || chosen.contains(name); };
  if (wants("rates")) cukiln::bench::sweep_rates();
  if (wants("wide")) cukiln::bench::sweep_wide_rates();
  if (wants("epilogue")) cukiln::bench::sweep_epilogue();
  if (wants("shapes")) cukiln::bench::sweep_shapes();
  if (wants("attention")) cukiln::bench::sweep_attention();
}
