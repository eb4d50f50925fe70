#pragma once

// The two ways to sort. Tests and the benchmark impose plans of their own (see plans.hpp).

#include "algorithms/sorting/order.hpp"

namespace cukiln::algorithms::sorting {

/// `rows` sequences of `length` keys, each sorted by itself. `values` is empty if there are none.
struct Records {
  AnyOutput keys, values;
  std::size_t length = keys.size();
  std::size_t rows = 1;
  std::size_t key_stride = length, value_stride = length;  ///< Between rows.

  /// Scratch memory for as many.
  Records twin(const Invocation& call) const {
    return {scratch_like(call, keys, rows * length),
            scratch_like(call, values, values.bytes.empty() ? 0 : rows * length), length, rows};
  }
};

struct RadixPlan {
  int threads;  ///< At least one for each value of a digit.
  int items;    ///< Keys for each thread.
  int resident_blocks;
  int window = 4;   ///< How many earlier tiles a look-back reads at once.
  int is_wide = 0;  ///< Whether counts have 64 bits.
};

RadixPlan plan_radix_sort(const DeviceInfo& device, const Records& records);
/// The bytes of scratch memory that a radix sort needs besides a twin of the records.
std::size_t radix_counter_bytes(const RadixPlan& plan, const Records& records);
/// For one row of numbers.
void radix_sort(const Invocation& call, const Records& records, const KeyOrder& order,
                const RadixPlan& plan);

struct MergePlan {
  int threads;  ///< A power of two, and at least two warps.
  int items;    ///< Keys for each thread. An odd number spreads them over the banks.
};

inline constexpr std::size_t largest_key = 512;

/// The most keys in a row that fits one block.
std::size_t longest_sort_in_place(const Records& records);
/// Needs a twin of the records, unless a row fits one block.
void merge_sort(const Invocation& call, const Records& records, const KeyOrder& order);

}  // namespace cukiln::algorithms::sorting
