#pragma once

// The CPU device's attributes and occupancy, which follow from its profile and from the host.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "driver/api.hpp"
#include "image/profile.hpp"

namespace cukiln::cpu {

using Address = CUdeviceptr;
using Dimensions = std::array<unsigned, 3>;

inline constexpr int cuda_version = 13000;
inline constexpr int most_urgent_priority = -5;
using image::Profile;

// Compile-time limits, which size the interpreter's data structures.
inline constexpr unsigned warp_size = 32;
inline constexpr unsigned max_warps = 32;
inline constexpr unsigned max_block_threads = max_warps * warp_size;
inline constexpr unsigned warpgroup_warps = 4;
inline constexpr unsigned barrier_count = 16;
/// The register count reported for every kernel, low enough never to limit a launch.
inline constexpr unsigned thread_registers = 32;

constexpr std::uint64_t volume(const Dimensions& size) {
  return std::uint64_t{size[0]} * size[1] * size[2];
}

/// The coordinates of the `index`th point of `size`, with x varying fastest.
constexpr Dimensions coordinates(std::uint64_t index, const Dimensions& size) {
  if (index < size[0]) return {static_cast<unsigned>(index), 0, 0};
  const std::uint64_t row = index / size[0];
  return {static_cast<unsigned>(index % size[0]), static_cast<unsigned>(row % size[1]),
          static_cast<unsigned>(row / size[1])};
}

/// The inverse of `coordinates`.
constexpr std::uint64_t index_at(const Dimensions& point, const Dimensions& size) {
  return (std::uint64_t{point[2]} * size[1] + point[1]) * size[0] + point[0];
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

int device_count();
const Profile& profile_of(CUdevice device);

unsigned multiprocessor_count();

/// How many blocks of this shape a multiprocessor holds at once.
unsigned blocks_per_multiprocessor(const Profile& profile, std::uint64_t threads,
                                   std::size_t shared_bytes);

/// The host's physical memory, which is also the device's.
std::size_t total_memory();

/// Returns nullopt for an attribute that cuda.h lacks, and 0 for an unsupported feature.
std::optional<int> device_attribute(const Profile& profile, CUdevice_attribute attribute);

}  // namespace cukiln::cpu
