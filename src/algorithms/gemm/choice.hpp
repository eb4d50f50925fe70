#pragma once

#include <span>

#include "algorithms/gemm/kernel.hpp"

namespace cukiln::algorithms {

struct GemmCandidate {
  GemmPlan plan;
  double speed;  ///< On a large product, relative to the best.
};

/// The plans for operands of this type.
std::span<const GemmCandidate> gemm_candidates(const Type& type);

/// The plan with the least estimated time, judged by the tiles of the busiest multiprocessor.
GemmPlan plan_gemm(const detail::Gemm& gemm);

}  // namespace cukiln::algorithms
