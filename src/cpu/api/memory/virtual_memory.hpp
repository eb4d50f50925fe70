#pragma once

// What physical memory, reservations and pointer attributes know of each other.

#include <mutex>

#include "cpu/api/handles.hpp"
#include "cpu/memory/pool.hpp"
#include "cpu/memory/storage.hpp"

namespace cukiln::cpu {

/// Far less than a GPU's, so that an overrun is found sooner.
inline constexpr std::size_t mapping_granularity = 4096;

/// Guards all reservations, and the counts of all physical memory.
std::unique_lock<std::mutex> lock_virtual_memory();

/// The object behind a CUmemGenericAllocationHandle, which lasts while it is retained or mapped.
struct PhysicalMemory {
  /// Refuses a handle that the program has released. Needs the lock.
  static std::shared_ptr<PhysicalMemory> of(CUmemGenericAllocationHandle handle);
  /// Invalidates the handle if nothing needs it any more. Needs the lock.
  void drop_if_unused() const;

  CUmemAllocationProp properties{};
  std::size_t size = 0;
  FileDescriptor file{};  ///< If it can be exported.
  Storage bytes{};
  std::unique_ptr<Charge> charge{};
  void* handle = nullptr;
  std::size_t references = 1, mappings = 0;
  bool has_been_mapped = false;
};

struct MappingInfo {
  Address begin = 0;
  std::size_t size = 0;
  Address range_begin = 0;  ///< Of the reservation.
  std::size_t range_size = 0;
  CUdevice device = 0;
  unsigned handle_types = 0;
};

/// Refuses an address to which nothing is mapped.
MappingInfo mapping_at(Address address);

}  // namespace cukiln::cpu
