#include "algorithms/gemm/choice.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "algorithms/checks.hpp"

namespace cukiln::algorithms {
namespace {

constexpr std::array float_candidates{
    GemmCandidate{{128, 256, 16, 64, 64, 3, 1}, 1.0},
    GemmCandidate{{128, 128, 16, 32, 64, 3, 2}, 0.97},
    GemmCandidate{{64, 64, 16, 32, 32, 3, 4}, 0.86},
    GemmCandidate{{16, 128, 16, 16, 32, 4, 4}, 0.76},
    GemmCandidate{{128, 32, 16, 32, 32, 4, 4}, 0.7},
};
constexpr std::array tensor_candidates{
    GemmCandidate{{128, 256, 64, 64, 64, 3, 1}, 1.0},
    GemmCandidate{{128, 128, 32, 64, 64, 4, 2}, 0.77},
    GemmCandidate{{128, 64, 64, 64, 32, 3, 2}, 0.53},
    GemmCandidate{{64, 64, 32, 32, 32, 4, 4}, 0.4},
    GemmCandidate{{16, 128, 64, 16, 32, 3, 3}, 0.19},
    GemmCandidate{{128, 32, 64, 32, 32, 3, 3}, 0.33},
};

std::size_t tiles_of(const GemmPlan& plan, const detail::Gemm& gemm) {
  return divide_up(gemm.c.rows(), plan.rows) * divide_up(gemm.c.columns(), plan.columns);
}

/// In microseconds, on the H200 whose speeds the candidates give.
double estimate_time(const GemmCandidate& candidate, const detail::Gemm& gemm, bool is_tensor) {
  const GemmPlan& plan = candidate.plan;
  const bool is_split = plan.splits > 1;
  // Starting and storing a tile take as long as this many terms of k.
  const std::size_t overhead = (is_tensor ? 128 : 32) * (is_split ? 4 : 1);
  const std::size_t k = round_up(divide_up(gemm.a.columns(), plan.splits), plan.k) + overhead;
  const std::size_t turns =
      divide_up(tiles_of(plan, gemm) * plan.splits, gemm.device.info().multiprocessors);
  const double terms_per_microsecond = (is_tensor ? 1.7e6 : 2e5) * candidate.speed;
  constexpr double second_launch = 4;
  return static_cast<double>(turns * k) * plan.rows * plan.columns / terms_per_microsecond +
         (is_split ? second_launch : 0);
}

}  // namespace

std::span<const GemmCandidate> gemm_candidates(const Type& type) {
  if (type == type_of<float>) return float_candidates;
  return tensor_candidates;
}

GemmPlan plan_gemm(const detail::Gemm& gemm) {
  const DeviceInfo& device = gemm.device.info();
  const bool is_tensor = device.capability >= 80 && gemm.a.type != type_of<float>;
  const auto units = static_cast<std::size_t>(device.multiprocessors);
  const Type type = is_tensor ? gemm.a.type : type_of<float>;

  GemmPlan best{};
  double least = std::numeric_limits<double>::infinity();
  for (GemmCandidate candidate : gemm_candidates(type)) {
    GemmPlan& plan = candidate.plan;
    if (gemm_shared_bytes(plan, type) > device.max_shared_bytes) continue;
    plan.capability = std::min(device.capability, 80);
    // Split-K: with too few tiles, several blocks share each sum, if each gets `least_k` terms.
    constexpr std::size_t least_k = 256;
    const std::size_t most =
        std::min(units * plan.resident_blocks / tiles_of(plan, gemm), gemm.a.columns() / least_k);
    for (const int splits : {1, std::max(static_cast<int>(most), 1)}) {
      plan.splits = splits;
      const double time = estimate_time(candidate, gemm, is_tensor);
      if (time >= least) continue;
      least = time;
      best = plan;
    }
  }
  return best;
}

}  // namespace cukiln::algorithms
