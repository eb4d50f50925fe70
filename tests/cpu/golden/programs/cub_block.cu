// CUB's algorithms for a block, and the look-back with which its device-wide scans span blocks.

#include <cooperative_groups.h>

#include <cub/agent/single_pass_scan_operators.cuh>
#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_rank.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_shuffle.cuh>
#include <cub/block/block_store.cuh>

#include "program.cuh"

template <class Algorithm>
__device__ Algorithm with_storage() {
  __shared__ typename Algorithm::TempStorage storage;
  return Algorithm(storage);
}

struct Keys {
  __device__ explicit Keys(const unsigned* in, unsigned mask = ~0U) {
    for (int i = 0; i < items; ++i) of[i] = mine(in)[i] & mask;
  }
  __device__ void store(unsigned* out) const {
    for (int i = 0; i < items; ++i) mine(out)[i] = of[i];
  }
  unsigned of[items];
};

template <cub::BlockLoadAlgorithm load, cub::BlockStoreAlgorithm store>
__device__ void move_tile(const unsigned* in, unsigned* out) {
  unsigned keys[items];
  const int valid = tile - 77 * blockIdx.x;
  auto loader = with_storage<cub::BlockLoad<unsigned, threads, items, load>>();
  valid == tile ? loader.Load(ours(in), keys) : loader.Load(ours(in), keys, valid, 7U);
  for (unsigned& key : keys) key += threadIdx.x;
  auto storer = with_storage<cub::BlockStore<unsigned, threads, items, store>>();
  valid == tile ? storer.Store(ours(out), keys) : storer.Store(ours(out), keys, valid);
}

PROGRAM(move_as_vectors) {
  move_tile<cub::BLOCK_LOAD_VECTORIZE, cub::BLOCK_STORE_STRIPED>(in, out);
}
PROGRAM(move_transposed) {
  move_tile<cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_STORE_WARP_TRANSPOSE>(in, out);
}
PROGRAM(move_in_time_slices) {
  move_tile<cub::BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED, cub::BLOCK_STORE_TRANSPOSE>(in, out);
}

template <cub::BlockReduceAlgorithm algorithm>
__device__ void reduce(const unsigned* in, unsigned* out) {
  Keys keys(in);
  const unsigned sum = with_storage<cub::BlockReduce<unsigned, threads, algorithm>>().Sum(keys.of);
  const float rounded =
      with_storage<cub::BlockReduce<float, threads, algorithm>>().Sum(real(keys.of[0]));
  const long long largest = with_storage<cub::BlockReduce<long long, threads, algorithm>>().Reduce(
      keys.of[1] * 1001LL, [](long long a, long long b) { return a > b ? a : b; }, 91);
  if (threadIdx.x > 0) return;
  mine(out)[0] = sum;
  mine(out)[1] = __float_as_uint(rounded);
  mine(out)[2] = largest >> 10;
}

PROGRAM(reduce_by_raking) { reduce<cub::BLOCK_REDUCE_RAKING>(in, out); }
PROGRAM(reduce_commuting) { reduce<cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>(in, out); }
PROGRAM(reduce_by_warps) { reduce<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(in, out); }

template <cub::BlockScanAlgorithm algorithm>
__device__ void scan(const unsigned* in, unsigned* out) {
  Keys keys(in);
  unsigned total;
  auto scanner = with_storage<cub::BlockScan<unsigned, threads, algorithm>>();
  scanner.ExclusiveSum(keys.of, keys.of, total);
  __syncthreads();
  auto prefix = [=](unsigned aggregate) { return total ^ aggregate; };
  scanner.InclusiveSum(keys.of, keys.of, prefix);
  keys.store(out);
}

PROGRAM(scan_by_raking) { scan<cub::BLOCK_SCAN_RAKING>(in, out); }
PROGRAM(scan_memoizing) { scan<cub::BLOCK_SCAN_RAKING_MEMOIZE>(in, out); }
PROGRAM(scan_by_warps) { scan<cub::BLOCK_SCAN_WARP_SCANS>(in, out); }

template <class T>
__device__ void scan_looking_back(const unsigned* in, unsigned* out) {
  using State = cub::ScanTileState<T>;
  using Prefix = cub::TilePrefixCallbackOp<T, cuda::std::plus<>, State>;
  alignas(256) static __device__ char memory[4096];
  State state;
  state.Init(blocks, memory, sizeof memory);
  state.InitializeStatus(blocks);
  cooperative_groups::this_grid().sync();

  __shared__ typename Prefix::TempStorage storage;
  auto scanner = with_storage<cub::BlockScan<T, threads>>();
  T value = mine(in)[0];
  if (blockIdx.x == 0) {
    T total;
    scanner.InclusiveSum(value, value, total);
    if (threadIdx.x == 0) state.SetInclusive(0, total);
  } else {
    Prefix prefix(state, storage, {}, blockIdx.x);
    scanner.InclusiveSum(value, value, prefix);
  }
  mine(out)[0] = value;
}

PROGRAM(grid_scan_of_words) { scan_looking_back<unsigned>(in, out); }
PROGRAM(grid_scan_of_longs) { scan_looking_back<unsigned long long>(in, out); }

PROGRAM(radix_sort) {
  Keys values(in);
  float keys[items];
  for (int i = 0; i < items; ++i) keys[i] = real(values.of[i]);
  with_storage<cub::BlockRadixSort<float, threads, items, unsigned>>()
      .SortDescendingBlockedToStriped(keys, values.of);
  values.store(out);
}

PROGRAM(radix_rank_by_matching) {
  Keys keys(in);
  int ranks[items];
  with_storage<cub::BlockRadixRankMatch<threads, 5, false>>().RankKeys(
      keys.of, ranks, cub::BFEDigitExtractor<unsigned>(3, 5));
  for (int i = 0; i < items; ++i) ours(out)[ranks[i]] = keys.of[i];
}

PROGRAM(merge_sort) {
  Keys keys(in);
  with_storage<cub::BlockMergeSort<unsigned, threads, items>>().StableSort(
      keys.of, [](unsigned a, unsigned b) { return a % 256 < b % 256; });
  keys.store(out);
}

template <cub::BlockHistogramAlgorithm algorithm>
__device__ void histogram(const unsigned* in, unsigned* out) {
  __shared__ unsigned counts[threads];
  Keys keys(in, threads - 1);
  with_storage<cub::BlockHistogram<unsigned, threads, items, threads, algorithm>>().Histogram(
      keys.of, counts);
  __syncthreads();
  out[thread_number()] = counts[threadIdx.x];
}

PROGRAM(histogram_by_atomics) { histogram<cub::BLOCK_HISTO_ATOMIC>(in, out); }
PROGRAM(histogram_by_sorting) { histogram<cub::BLOCK_HISTO_SORT>(in, out); }

PROGRAM(neighbours) {
  Keys keys(in, 3);
  int heads[items], tails[items];
  with_storage<cub::BlockDiscontinuity<unsigned, threads>>().FlagHeadsAndTails(
      heads, tails, keys.of, [](unsigned a, unsigned b) { return a != b; });
  with_storage<cub::BlockAdjacentDifference<unsigned, threads>>().SubtractLeft(
      keys.of, keys.of, [](unsigned a, unsigned b) { return a - b; });
  with_storage<cub::BlockShuffle<unsigned, threads>>().Rotate(keys.of[1], keys.of[0], 37);
  for (int i = 0; i < items; ++i) keys.of[i] = keys.of[i] * 4 + heads[i] * 2 + tails[i];
  keys.store(out);
}

PROGRAM(exchange) {
  Keys keys(in);
  int ranks[items];
  for (int i = 0; i < items; ++i) ranks[i] = (threadIdx.x * items + i) * 77 % tile;
  auto exchanger = with_storage<cub::BlockExchange<unsigned, threads, items>>();
  exchanger.BlockedToWarpStriped(keys.of, keys.of);
  __syncthreads();
  exchanger.ScatterToStriped(keys.of, keys.of, ranks);
  keys.store(out);
}
