// from: 12.4
#include "put.cuh"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdint>
namespace cg = cooperative_groups;
KERNEL { const auto block = cg::this_thread_block(); block.sync(); put(out, block.size(), cg::reduce(cg::coalesced_threads(), std::int64_t(n), cg::plus<std::int64_t>())); }
