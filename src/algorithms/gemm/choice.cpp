#include "algorithms/gemm/choice.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <tuple>

namespace cukiln::algorithms {
namespace {

// Each plan is {rows, columns, k_bytes, consumers, across, cluster, resident_blocks}. The rates are
// an H100's, as `bench_tune_algorithms` prints them.
// clang-format off
constexpr auto wgmma_candidates = std::to_array<GemmCandidate>({
    {{128, 256, 128, 2, 1, 2, 1}, 3060}, {{128, 256, 128, 2, 1, 1, 1}, 3040},
    {{128, 192, 128, 2, 1, 2, 1}, 2900}, {{128, 128, 128, 2, 1, 2, 1}, 2550},
    {{128, 128, 128, 2, 1, 1, 1}, 2400},
    {{128, 64, 128, 2, 1, 1, 1}, 1400},  {{64, 64, 128, 1, 1, 1, 1}, 1200},
    {{128, 32, 128, 2, 1, 1, 1}, 780},   {{128, 16, 128, 2, 1, 1, 1}, 425},
    {{64, 16, 128, 1, 1, 1, 2}, 375}});
constexpr auto fp8_wgmma_candidates = std::to_array<GemmCandidate>({
    {{128, 256, 128, 2, 1, 2, 1}, 5450}, {{128, 128, 128, 2, 1, 1, 1}, 4600},
    {{128, 64, 128, 2, 1, 1, 1}, 2700},  {{64, 64, 128, 1, 1, 1, 2}, 2150},
    {{128, 32, 128, 2, 1, 1, 1}, 1600},  {{64, 16, 128, 1, 1, 1, 2}, 800}});
constexpr auto mma_sync_candidates = std::to_array<GemmCandidate>({
    {{256, 128, 64, 2, 2, 1, 1}, 1400}, {{128, 128, 128, 2, 2, 1, 1}, 1330},
    {{128, 64, 128, 2, 1, 1, 1}, 1020}, {{64, 64, 128, 1, 1, 1, 2}, 700},
    {{64, 32, 128, 1, 1, 1, 2}, 450}});
constexpr auto tf32_candidates = std::to_array<GemmCandidate>({
    {{256, 128, 64, 2, 2, 1, 1}, 750}, {{128, 128, 128, 2, 2, 1, 1}, 640},
    {{64, 64, 128, 1, 1, 1, 2}, 385},  {{64, 16, 128, 1, 1, 1, 2}, 195}});
// Only Hopper's consumers have the registers for the first of each of these.
constexpr auto float_candidates = std::to_array<GemmCandidate>({
    {{256, 128, 64, 2, 2, 1, 1}, 185}, {{256, 64, 64, 2, 2, 1, 1}, 163},
    {{128, 64, 128, 2, 2, 1, 2}, 162}, {{256, 32, 64, 2, 1, 1, 2}, 149},
    {{256, 16, 64, 2, 1, 1, 2}, 132},  {{64, 64, 128, 2, 2, 1, 2}, 110}});
constexpr auto double_candidates = std::to_array<GemmCandidate>({
    {{128, 128, 256, 2, 2, 1, 1}, 233}, {{128, 64, 128, 2, 2, 1, 1}, 209},
    {{64, 64, 128, 2, 2, 1, 2}, 187},   {{64, 16, 128, 1, 1, 1, 2}, 97}});
// clang-format on

/// What the time of a product depends on.
struct GemmShape {
  std::size_t rows, columns, k, batches;
  std::size_t operand_size, result_size;
  bool has_epilogue;
  double slowdown;  ///< For layouts that suit the kernel less.

  auto operator<=>(const GemmShape&) const = default;
};

// In microseconds, and bytes for each.
constexpr double launch_time = 2.5, memory_rate = 2.8e6, cache_rate = 3e6, block_rate = 6e4;
/// Of an element, with a usual activation.
constexpr double epilogue_time = 2.5e-4;

std::size_t tiles_of(const GemmPlan& plan, const GemmShape& shape) {
  return round_up(divide_up(shape.rows, plan.rows), plan.cluster) *
         divide_up(shape.columns, plan.columns) * shape.batches;
}

double estimate_time(const GemmCandidate& candidate, const GemmShape& shape, std::size_t tiles,
                     int multiprocessors) {
  const GemmPlan& plan = candidate.plan;
  const auto number = [](std::size_t size) { return static_cast<double>(size); };
  const bool is_split = plan.splits > 1;
  const std::size_t blocks = tiles * plan.splits;
  const double elements = plan.rows * plan.columns;
  const double k =
      number(round_up(divide_up(shape.k * shape.operand_size, plan.splits), plan.k_bytes)) /
      number(shape.operand_size);
  const double stored_size =
      number(is_split ? std::max<std::size_t>(shape.operand_size, 4) : shape.result_size);
  const double summing = elements * k / candidate.rate / 1e3;
  const double storing =
      0.3 + elements * (shape.has_epilogue && !is_split ? epilogue_time : stored_size / block_rate);
  // While one resident block stores, another can sum.
  const double each = std::max(summing, (summing + storing) / plan.resident_blocks);
  const double computing =
      (number(divide_up(blocks, multiprocessors) - 1) * each + summing + storing) * shape.slowdown;
  const double bytes = number(shape.rows + shape.columns) * number(shape.k) *
                       number(shape.batches * shape.operand_size);
  const double reading = bytes / std::min(memory_rate, number(blocks) * block_rate) + storing;
  const double split_bytes =
      number(shape.rows * shape.columns * shape.batches) * plan.splits * stored_size;
  // Of two plans that wait for memory, the one with less to compute is the faster.
  return std::max(computing, reading) + 0.1 * std::min(computing, reading) +
         (is_split ? launch_time + split_bytes / cache_rate : 0);
}

GemmShape shape_for(const GemmProblem& gemm, bool swaps) {
  const auto is_transposed = [&](const TensorLayout& tensor) {
    return (tensor.inner_axis() == TensorLayout::row_axis) != swaps;
  };
  // Fused multiply-adds read a column-major left factor one number at a time.
  const bool is_slow = gemm.a.type == type_of<float> && is_transposed(swaps ? gemm.b : gemm.a);
  GemmShape shape{gemm.c.rows(),
                  gemm.c.columns(),
                  std::min(gemm.k(), longest_axis),
                  gemm.batches(),
                  gemm.a.type.size,
                  gemm.c.type.size,
                  gemm.has_epilogue || gemm.beta != 0,
                  (is_transposed(gemm.c) ? 1.04 : 1) * (is_slow ? 1.03 : 1)};
  if (swaps) std::swap(shape.rows, shape.columns);
  return shape;
}

/// The best of the candidates for a shape that is taken as it stands, in one piece.
GemmChoice best_for(std::span<const GemmCandidate> candidates, const GemmShape& shape,
                    const DeviceInfo& device) {
  GemmChoice best{{}, std::numeric_limits<double>::infinity()};
  for (GemmCandidate candidate : candidates) {
    GemmPlan& plan = candidate.plan;
    if (!fits(plan, device)) continue;
    // With too few tiles, several blocks share each sum, if each gets a few steps.
    constexpr std::size_t least_steps = 4;
    const std::size_t tiles = tiles_of(plan, shape),
                      places = std::size_t{1} * device.multiprocessors * plan.resident_blocks;
    const auto consider = [&](std::size_t splits) {
      plan.splits = static_cast<int>(splits);
      const double time = estimate_time(candidate, shape, tiles, device.multiprocessors);
      if (time < best.microseconds) best = {plan, time};
    };
    consider(1);
    const std::size_t most =
        std::min(places / tiles, shape.k * shape.operand_size / (plan.k_bytes * least_steps));
    if (most > 1) consider(most);
  }
  return best;
}

/// Takes the rows of a nearly empty last wave away from `choice`, if that saves time.
void fill_last_wave(GemmChoice& choice, std::span<const GemmCandidate> candidates,
                    const GemmShape& shape, const DeviceInfo& device) {
  const GemmPlan& plan = choice.plan;
  const std::size_t height = std::size_t{1} * plan.rows * plan.cluster,
                    units = device.multiprocessors;
  const std::size_t tiles = tiles_of(plan, shape), in_row = tiles / divide_up(shape.rows, height);
  GemmShape leading = shape, rest = shape;
  leading.rows = tiles / units * units / in_row * height;
  if (leading.rows == 0 || leading.rows >= shape.rows) return;
  rest.rows -= leading.rows;
  const GemmChoice first = best_for(candidates, leading, device);
  const double time =
      first.microseconds + launch_time + best_for(candidates, rest, device).microseconds;
  if (time > 0.97 * choice.microseconds) return;
  choice = {first.plan, time, leading.rows};
}

/// `shapes` are the product's as it stands, and with its factors swapped.
GemmChoice choose(std::span<const GemmCandidate> candidates, const std::array<GemmShape, 2>& shapes,
                  const DeviceInfo& device) {
  const GemmChoice straight = best_for(candidates, shapes[0], device);
  const GemmChoice swapped = best_for(candidates, shapes[1], device);
  const bool swaps = swapped.microseconds < straight.microseconds;
  GemmChoice choice = swaps ? swapped : straight;
  fill_last_wave(choice, candidates, shapes[swaps], device);
  choice.plan.is_swapped = swaps;
  return choice;
}

}  // namespace

std::span<const GemmCandidate> gemm_candidates(const Type& type, bool is_tf32, int capability) {
  if (type == type_of<double>)
    return std::span(double_candidates).subspan(capability == 90 ? 0 : 1);
  if (capability < 80 || (type == type_of<float> && !is_tf32)) {
    return std::span(float_candidates).subspan(capability == 90 ? 0 : 1);
  }
  if (type == type_of<float>) return tf32_candidates;
  if (capability != 90) return mma_sync_candidates;
  if (type.size == 1) return fp8_wgmma_candidates;
  return wgmma_candidates;
}

bool fits(const GemmPlan& plan, const DeviceInfo& device) {
  const int for_the_rest = 2048 + plan.consumers * 8192;
  const int bytes = 2 * (plan.rows + plan.columns) * plan.k_bytes + for_the_rest;
  const int threads = (plan.consumers + 1) * 128;
  return std::cmp_less_equal(bytes * plan.resident_blocks, device.max_shared_bytes) &&
         threads * plan.resident_blocks <= device.max_threads_per_multiprocessor;
}

GemmChoice plan_gemm(const GemmProblem& gemm) {
  if (const GemmPlan* plan = Imposed<GemmPlan>::current) return {*plan, 0};
  const DeviceInfo& device = gemm.device->info();
  const auto candidates = gemm_candidates(gemm.a.type, gemm.is_tf32, device.capability);
  const std::array shapes{shape_for(gemm, false), shape_for(gemm, true)};
  // Choosing takes a tenth of a small product's time.
  using Key = std::tuple<std::array<GemmShape, 2>, const void*, int, int, std::size_t>;
  thread_local std::map<Key, GemmChoice> known;
  constexpr std::size_t most_known = 256;
  if (known.size() == most_known) known.clear();
  const auto [entry, is_new] =
      known.try_emplace({shapes, candidates.data(), device.multiprocessors,
                         device.max_threads_per_multiprocessor, device.max_shared_bytes});
  if (is_new) entry->second = choose(candidates, shapes, device);
  return entry->second;
}

}  // namespace cukiln::algorithms
