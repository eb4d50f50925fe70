#pragma once

// What the calls that find and free allocations share.

#include <initializer_list>
#include <span>

#include "cpu/api/handles.hpp"
#include "cpu/memory/address_space.hpp"

namespace cukiln::cpu {

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

/// The live allocation that holds some bytes, if any. It stays valid as long as this object.
class FoundAllocation {
 public:
  explicit FoundAllocation(Address address, std::size_t size = 1)
      : memory_(address_space().find(address)) {
    if (memory_ && !memory_->holds(address, size)) memory_ = nullptr;
  }

  explicit operator bool() const { return memory_ != nullptr; }
  bool is(Allocation::Kind kind) const { return memory_ && memory_->kind == kind; }
  const Allocation& operator*() const { return *memory_; }
  const Allocation* operator->() const { return memory_; }

 private:
  AddressSpace::Pin pin_;
  const Allocation* memory_;
};

/// The first phase of freeing. Refuses unless an allocation of one of `kinds` begins at `address`.
/// `wanted` names those kinds, as in "pinned host memory".
void give_up(Address address, std::initializer_list<Allocation::Kind> kinds, const char* wanted,
             CUresult otherwise = CUDA_ERROR_INVALID_VALUE);
/// The same for all that `cuMemFree` and `cuMemFreeAsync` take.
void give_up_device_memory(Address address);

/// The current context, for a call that frees memory.
std::shared_ptr<Context> freeing_context();
/// The second phase: waits for `context` and for the memory's own, and frees the memory.
void free_when_idle(Context& context, Address address);

/// Refuses a location that is neither a device nor the host. Returns CU_DEVICE_CPU for the host.
CUdevice device_at(const CUmemLocation& location,
                   CUresult no_such_device = CUDA_ERROR_INVALID_VALUE);

/// Refuses all but grants of a known kind to devices.
std::span<const CUmemAccessDesc> valid_grants(const CUmemAccessDesc* grants, std::size_t count,
                                              CUresult no_such_device);

}  // namespace cukiln::cpu
