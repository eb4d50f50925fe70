// CUB's algorithms for a warp. With a number of lanes that is no power of two, they use shared
// memory in place of shuffles.

#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cub/warp/warp_store.cuh>

#include "program.cuh"

/// For the thread's group of `lanes`. A warp has only one group of an uneven size.
template <class Algorithm, int lanes>
__device__ Algorithm with_storage() {
  constexpr int spacing = 32 % lanes == 0 ? lanes : 32;
  __shared__ typename Algorithm::TempStorage storage[threads / spacing];
  return Algorithm(storage[threadIdx.x / spacing]);
}

template <int lanes>
__device__ void reduce_and_scan(const unsigned* in, unsigned* out) {
  if (32 % lanes != 0 && threadIdx.x % 32 >= lanes) return;
  const unsigned word = mine(in)[0];
  const bool is_first = threadIdx.x % 32 % lanes == 0;
  const bool is_head = is_first || mine(in)[1] % 4 == 0;

  const unsigned sum = with_storage<cub::WarpReduce<unsigned, lanes>, lanes>().Sum(word);
  const float rounded = with_storage<cub::WarpReduce<float, lanes>, lanes>().Sum(real(word), 5);
  const int segment =
      with_storage<cub::WarpReduce<int, lanes>, lanes>().HeadSegmentedSum(word >> 8, is_head);
  if (is_first) mine(out)[0] = sum;
  if (is_first) mine(out)[1] = __float_as_uint(rounded);
  if (is_head) mine(out)[2] = segment;

  unsigned long long before, total;
  with_storage<cub::WarpScan<unsigned long long, lanes>, lanes>().ExclusiveSum(word, before, total);
  mine(out)[3] = before >> 5;
  mine(out)[4] = total >> 5;
  double least;
  with_storage<cub::WarpScan<double, lanes>, lanes>().InclusiveScan(
      word, least, [](double a, double b) { return a < b ? a : b; });
  mine(out)[5] = least;
}

PROGRAM(reduce_and_scan_32) { reduce_and_scan<32>(in, out); }
PROGRAM(reduce_and_scan_8) { reduce_and_scan<8>(in, out); }
PROGRAM(reduce_and_scan_13) { reduce_and_scan<13>(in, out); }

PROGRAM(load_sort_and_store) {
  constexpr int lanes = 16;
  const int start = thread_number() / lanes * lanes * items;
  unsigned keys[items];
  with_storage<cub::WarpLoad<unsigned, items, cub::WARP_LOAD_TRANSPOSE, lanes>, lanes>().Load(
      in + start, keys);
  with_storage<cub::WarpMergeSort<unsigned, items, lanes>, lanes>().Sort(
      keys, [](unsigned a, unsigned b) { return a > b; });
  with_storage<cub::WarpExchange<unsigned, items, lanes>, lanes>().BlockedToStriped(keys, keys);
  with_storage<cub::WarpStore<unsigned, items, cub::WARP_STORE_TRANSPOSE, lanes>, lanes>().Store(
      out + start, keys, 100);
}
