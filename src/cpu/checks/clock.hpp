#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cpu/hardware.hpp"

namespace cukiln::cpu {

/// A point in one thread's execution. `time` counts the synchronisations in its block.
struct Moment {
  static constexpr std::uint16_t whole_block = max_block_threads;

  std::uint32_t block = 0;
  std::uint32_t time = 0;
  std::uint16_t thread = 0;  ///< Or `whole_block`, for a block-wide barrier.
};

/// A sparse vector clock: the moments known to have happened before. Copies share their storage,
/// since threads have equal clocks after they synchronise.
class Clock {
 public:
  Clock() = default;
  /// `moments` must be sorted by block, then by thread.
  explicit Clock(std::vector<Moment> moments);

  bool has_passed(const Moment& moment) const;
  void join(const Clock& other);
  /// Whether both clocks share the same storage.
  bool is_copy_of(const Clock& other) const { return moments_ == other.moments_; }

 private:
  std::span<const Moment> moments() const;
  bool includes(const Clock& other) const;

  std::shared_ptr<const std::vector<Moment>> moments_;
};

}  // namespace cukiln::cpu
