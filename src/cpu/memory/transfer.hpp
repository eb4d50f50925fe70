#pragma once

// Copies and fills, for the host's calls and the device runtime's alike.

#include <memory>

#include "cpu/memory/address_space.hpp"
#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {

/// Slices of `rows` rows of memory. Each row is `pitch` bytes after the one before.
struct Area {
  Address begin = 0;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t pitch = 0;
  bool is_pageable = false;  ///< Ordinary host memory, whose bounds cannot be checked.
  std::size_t slices = 1;
  std::size_t slice_pitch = 0;

  /// Rows are counted across slices.
  Address row_address(std::size_t n) const {
    return begin + n / rows * slice_pitch + n % rows * pitch;
  }
  /// The distance from the first byte to the end of the last, if the rows are apart.
  std::size_t span() const { return (slices - 1) * slice_pitch + (rows - 1) * pitch + row_bytes; }
  /// Whether no two rows overlap, and the whole is small enough to be an allocation's.
  bool has_rows_apart() const;
};

/// Whether the bytes lie within one live allocation.
bool is_allocated(Address address, std::size_t size);
/// Whether a non-empty area has its rows apart, in an allocation that is live or that a graph may
/// yet allocate.
bool is_valid(const Area& area);

/// Null unless both areas are valid. The task keeps `owner` until it has run. If it finds that its
/// memory has been freed meanwhile, it poisons the context.
TaskPointer copy_task(std::shared_ptr<Context> context, const Area& to, const Area& from,
                      std::shared_ptr<void> owner = nullptr);

/// Repeats the low `width` bytes of `value`. Null unless `to` is valid, and aligned to `width`.
TaskPointer fill_task(std::shared_ptr<Context> context, const Area& to, std::uint32_t value,
                      std::size_t width);

}  // namespace cukiln::cpu
