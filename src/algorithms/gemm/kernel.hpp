// The gemm kernel's launcher, its shared memory size and its split-K chunk size.
#pragma once

#include "algorithms/plans.hpp"

namespace cukiln::algorithms {

/// The dynamic shared memory that a block needs, whichever operands are transposed.
std::size_t gemm_shared_bytes(const GemmPlan& plan, const Type& type);

/// Each block of a split product sums this many terms of k, and the last one the rest.
std::size_t k_per_split(const GemmPlan& plan, std::size_t k);

/// `c` is not transposed, and no extent is 0. Each line of a 16-bit operand is aligned to 16 bytes,
/// and padded to a multiple of that with zeros.
void launch_gemm(const GemmPlan& plan, const detail::Gemm& gemm);

}  // namespace cukiln::algorithms
