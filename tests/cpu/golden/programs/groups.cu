// Cooperative groups.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "program.cuh"

namespace cg = cooperative_groups;

template <class Group>
__device__ void combine(const Group& group, const unsigned* in, unsigned* out) {
  const unsigned word = mine(in)[0];
  mine(out)[0] = cg::reduce(group, word, cg::plus<unsigned>());
  mine(out)[1] = cg::reduce(group, word * 3LL, cg::greater<long long>()) >> 2;
  mine(out)[2] = cg::inclusive_scan(group, word, cg::bit_xor<unsigned>());
  mine(out)[3] = cg::exclusive_scan(group, word);
  mine(out)[4] = group.shfl(word, group.size() - 1);
  mine(out)[5] = group.any(word % 16 == 0) + 2 * group.all(word % 16 != 1);
  mine(out)[6] = group.thread_rank() * 1000 + group.size();
}

PROGRAM(tile_of_4) { combine(cg::tiled_partition<4>(cg::this_thread_block()), in, out); }
PROGRAM(tile_of_32) { combine(cg::tiled_partition<32>(cg::this_thread_block()), in, out); }
PROGRAM(tile_of_64) { combine(cg::tiled_partition<64>(cg::this_thread_block()), in, out); }

PROGRAM(labelled_partition) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  combine(cg::labeled_partition(warp, int(mine(in)[1] % 5)), in, out);
}

PROGRAM(binary_partition) {
  const auto half = cg::tiled_partition<16>(cg::this_thread_block());
  const unsigned word = mine(in)[0];
  const auto group = cg::binary_partition(half, word % 3 == 0);
  mine(out)[0] = group.ballot(word % 2);
  mine(out)[1] = group.match_any(word % 4);
  mine(out)[2] = group.shfl_up(word, 1);
  mine(out)[3] = half.shfl_xor(word, 5);
  mine(out)[4] = cg::invoke_one_broadcast(half, [&] { return ours(in)[half.meta_group_rank()]; });
}

// Which threads are coalesced is open, but not what they add up to.
PROGRAM(aggregated_atomics) {
  for (int i = 0; i < items; ++i) {
    if (mine(in)[i] % 3 != 0) continue;
    const auto group = cg::coalesced_threads();
    unsigned first = 0;
    if (group.thread_rank() == 0) first = atomicAdd(out, group.size());
    const unsigned slot = group.shfl(first, 0) + group.thread_rank();
    out[1 + slot] = slot;
  }
}

PROGRAM(copy_asynchronously) {
  __shared__ alignas(16) unsigned words[2][tile / 2];
  const auto block = cg::this_thread_block();
  cg::memcpy_async(block, reinterpret_cast<uint4*>(words[0]),
                   reinterpret_cast<const uint4*>(ours(in)), sizeof words[0]);
  cg::memcpy_async(block, words[1], ours(in) + 3, sizeof words[1]);
  cg::wait_prior<1>(block);
  mine(out)[0] = words[0][threadIdx.x * 37 % (tile / 2)];
  cg::wait(block);
  mine(out)[1] = words[1][threadIdx.x * 41 % (tile / 2)];
}

PROGRAM(split_barrier) {
  __shared__ unsigned words[threads];
  const auto block = cg::this_thread_block();
  words[threadIdx.x] = mine(in)[0];
  auto token = block.barrier_arrive();
  const unsigned own = mine(in)[1];
  block.barrier_wait(static_cast<decltype(token)&&>(token));
  mine(out)[0] = words[own % threads];
}

PROGRAM(grid_relay) {
  const auto grid = cg::this_grid();
  unsigned word = mine(in)[0];
  for (int round = 0; round < 5; ++round) {
    out[grid.thread_rank()] = word;
    grid.sync();
    word += out[mine(in)[round] % grid.size()];
    auto token = grid.barrier_arrive();
    word *= 3;
    grid.barrier_wait(static_cast<decltype(token)&&>(token));
  }
  out[grid.size() + grid.thread_rank()] = word;
}
