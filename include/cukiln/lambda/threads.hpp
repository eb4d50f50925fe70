#pragma once

// Thread indices, clocks, barriers, and warp votes and shuffles.

#include <cukiln/lambda/structs.hpp>

#include <cstdint>

namespace cukiln {

/// `threadIdx`.
Value<uint3> thread_index();
/// `blockIdx`.
Value<uint3> block_index();
/// `blockDim`.
Value<uint3> block_size();
/// `gridDim`.
Value<uint3> grid_size();
/// `blockIdx * blockDim + threadIdx`, which cannot overflow.
Value<long3> global_index();
/// The thread's place in its warp, from 0 to 31.
Value<unsigned> lane_index();

/// The multiprocessor's count of cycles.
Value<std::uint64_t> clock_cycles();
/// The device's clock.
Value<std::uint64_t> clock_nanoseconds();
/// Sleeps for 0 to `2 * duration` nanoseconds, and for at most 1 ms.
void sleep_nanoseconds(const Value<unsigned>& duration);

/// `__syncthreads`.
void barrier(detail::Site site = detail::Site::here());

/// The lanes that take part in a warp-level operation.
struct Lanes {
  /// A bit for each lane that calls it.
  Value<unsigned> mask = constant(~0U);
  /// For a shuffle: it works within groups of this many lanes, a power of two.
  int width = 32;
};

/// `__activemask`.
Value<unsigned> active_lanes();
/// `__syncwarp`.
void warp_barrier(const Lanes& lanes = {}, detail::Site site = detail::Site::here());
/// Whether `condition` holds in all the lanes.
Value<bool> vote_all(const Value<bool>& condition, const Lanes& lanes = {},
                     detail::Site site = detail::Site::here());
/// Whether `condition` holds in any of the lanes.
Value<bool> vote_any(const Value<bool>& condition, const Lanes& lanes = {},
                     detail::Site site = detail::Site::here());
/// A mask of the lanes in which `condition` holds.
Value<unsigned> ballot(const Value<bool>& condition, const Lanes& lanes = {},
                       detail::Site site = detail::Site::here());

namespace detail {

enum class Shuffle : std::uint8_t { index, up, down, butterfly };

void shuffle_in_place(Id variable, Shuffle mode, const Value<int>& lane, const Lanes& lanes,
                      Site site);

template <class T>
Value<T> shuffled(const Value<T>& value, Shuffle mode, const Value<int>& lane, const Lanes& lanes,
                  Site site) {
  Value<T> result = value;
  for (const Leaf& leaf : leaves_of(result)) shuffle_in_place(leaf.id, mode, lane, lanes, site);
  return result;
}

}  // namespace detail

/// Reads `value` from lane `lane`. The value may have any type, a struct too.
template <class T>
Value<T> shuffle(const Value<T>& value, const Value<int>& lane, const Lanes& lanes = {},
                 detail::Site site = detail::Site::here()) {
  return detail::shuffled(value, detail::Shuffle::index, lane, lanes, site);
}

/// Reads `value` from `distance` lanes lower, or from this lane if there is no such lane.
template <class T>
Value<T> shuffle_up(const Value<T>& value, const Value<int>& distance, const Lanes& lanes = {},
                    detail::Site site = detail::Site::here()) {
  return detail::shuffled(value, detail::Shuffle::up, distance, lanes, site);
}

/// Reads `value` from `distance` lanes higher, or from this lane if there is no such lane.
template <class T>
Value<T> shuffle_down(const Value<T>& value, const Value<int>& distance, const Lanes& lanes = {},
                      detail::Site site = detail::Site::here()) {
  return detail::shuffled(value, detail::Shuffle::down, distance, lanes, site);
}

/// Reads `value` from the lane whose index is this lane's XOR `bits`.
template <class T>
Value<T> shuffle_xor(const Value<T>& value, const Value<int>& bits, const Lanes& lanes = {},
                     detail::Site site = detail::Site::here()) {
  return detail::shuffled(value, detail::Shuffle::butterfly, bits, lanes, site);
}

}  // namespace cukiln
