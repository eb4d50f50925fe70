#pragma once

// For a library that calls a user's lambda within a kernel of its own.

#include <cukiln/detail/term.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace cukiln::detail {

/// Tests whether the range of `bytes` bytes at `address` intersects a set of addresses.
using AddressSet = std::function<bool(std::uint64_t address, std::size_t bytes)>;

/// Traces `call`, and tells whether it may read or write `memory` through what it captures. A
/// traced index may reach all of its buffer; of a DevicePointer, only the first byte is known.
bool touches(const std::function<void()>& call, const AddressSet& memory);

/// Prefetches to the L2 what `call` would be sure to load from global memory, at addresses that
/// depend only on integers that are known beforehand. Nothing else of `call` runs. It belongs in
/// the body of `unless_cached`, which is not retraced.
void prefetch_loads(const std::function<void()>& call);

/// Marks the lambda's result as read for the lost-store check, even if the library discards it.
void note_use(Id result);

/// Whether what is traced now lies within a `CK_FOR` or a `CK_WHILE`.
bool is_in_loop();

}  // namespace cukiln::detail
