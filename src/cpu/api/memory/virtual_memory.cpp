// Reserved addresses, and the memory that is mapped to them. A reservation has host pages of its
// own, over which the host maps the physical memory, so two mappings of it share their bytes.

#include "cpu/api/memory/virtual_memory.hpp"

#include <map>
#include <vector>

#include "cpu/api/memory/allocations.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

struct Mapping {
  std::size_t size = 0;
  std::shared_ptr<PhysicalMemory> memory;
  Rights rights{};
};

struct Reservation {
  using Mappings = std::map<std::size_t, Mapping>;  // By offset.

  Address begin = 0;
  std::size_t size = 0;
  std::byte* bytes = nullptr;
  Definedness* defined = nullptr;
  Mappings mappings{};

  /// The first mapping that ends after `address`.
  Mappings::iterator first_after(Address address) {
    const auto next = mappings.upper_bound(address - begin);
    if (next == mappings.begin()) return next;
    const auto& [offset, before] = *std::prev(next);
    return offset + before.size > address - begin ? std::prev(next) : next;
  }

  /// Refuses an address to which nothing is mapped.
  Mappings::value_type& at(Address address) {
    const auto found = first_after(address);
    require(found != mappings.end() && found->first <= address - begin);
    return *found;
  }

  /// The mappings in a range. Refuses one that begins or ends within a mapping.
  std::pair<Mappings::iterator, Mappings::iterator> within(Address address, std::size_t length) {
    const auto first = first_after(address), end = first_after(address + length);
    require((first == mappings.end() || first->first >= address - begin) &&
            (end == mappings.end() || end->first >= address - begin + length));
    return {first, end};
  }

  /// Shows kernels the mappings as they now are.
  void publish() const {
    std::vector<MappedRange> ranges;
    for (const auto& [offset, mapping] : mappings) {
      if (!mapping.rights.admits_any()) continue;
      if (ranges.empty() || ranges.back().end() != offset || ranges.back().rights != mapping.rights)
        ranges.push_back({offset, 0, mapping.rights});
      ranges.back().size += mapping.size;
    }
    address_space().remap(begin, std::move(ranges));
  }
};

std::map<Address, Reservation>& reservations() {
  static const Immortal<std::map<Address, Reservation>> by_start;
  return *by_start;
}

/// Needs the lock.
Reservation& reservation_of(Address address, std::size_t size = 1) {
  const auto after = reservations().upper_bound(address);
  require(after != reservations().begin());
  Reservation& found = std::prev(after)->second;
  require(size > 0 && size <= found.size && address - found.begin <= found.size - size);
  return found;
}

/// The check of uninitialised reads follows addresses, so it gives up on memory that has several.
void trust_all_mappings_of(const PhysicalMemory& memory) {
  for (const auto& [begin, reservation] : reservations()) {
    for (const auto& [offset, mapping] : reservation.mappings) {
      if (mapping.memory.get() == &memory && reservation.defined)
        reservation.defined->define(offset, mapping.size);
    }
  }
}

}  // namespace

std::unique_lock<std::mutex> lock_virtual_memory() {
  static const Immortal<std::mutex> mutex;
  return std::unique_lock(*mutex);
}

MappingInfo mapping_at(Address address) {
  const auto lock = lock_virtual_memory();
  Reservation& reservation = reservation_of(address);
  const auto& [offset, mapping] = reservation.at(address);
  const CUmemAllocationProp& properties = mapping.memory->properties;
  return {reservation.begin + offset, mapping.size,           reservation.begin,
          reservation.size,           properties.location.id, properties.requestedHandleTypes};
}

void cuMemAddressReserve(Address* address, std::size_t size, std::size_t alignment, Address wanted,
                         unsigned long long flags) {
  require(address != nullptr && size > 0 && (size | wanted) % mapping_granularity == 0 &&
          flags == 0 && (alignment & (alignment - 1)) == 0 && alignment <= buffer_lead);
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  const std::shared_ptr<Context> context = find_object<Context>(current);
  const Allocation& range = address_space().reserve(size, context ? context->checks.load() : 0);
  const auto lock = lock_virtual_memory();
  reservations()[range.begin] = {range.begin, size, range.bytes, range.defined};
  *address = range.begin;
}

void cuMemAddressFree(Address address, std::size_t size) {
  const auto lock = lock_virtual_memory();
  const Reservation& reservation = reservation_of(address, size);
  require(size == reservation.size && reservation.mappings.empty());
  address_space().free(address);
  reservations().erase(address);
}

void cuMemMap(Address address, std::size_t size, std::size_t offset,
              CUmemGenericAllocationHandle handle, unsigned long long flags) {
  const auto lock = lock_virtual_memory();
  const std::shared_ptr<PhysicalMemory> memory = PhysicalMemory::of(handle);
  Reservation& reservation = reservation_of(address, size);
  const std::size_t start = address - reservation.begin;
  const auto next = reservation.first_after(address);
  require(flags == 0 && (address | size) % mapping_granularity == 0 &&
          (next == reservation.mappings.end() || next->first >= start + size));
  require(offset == 0 && size == memory->size, CUDA_ERROR_NOT_SUPPORTED);
  memory->bytes.show_at(reservation.bytes + start, size);
  reservation.mappings[start] = {size, memory};
  ++memory->mappings;
  if (std::exchange(memory->has_been_mapped, true) || memory->file) trust_all_mappings_of(*memory);
}

void cuMemUnmap(Address address, std::size_t size) {
  const auto lock = lock_virtual_memory();
  Reservation& reservation = reservation_of(address, size);
  for (auto [entry, end] = reservation.within(address, size); entry != end;) {
    const auto& [offset, mapping] = *entry;
    Storage::hide(reservation.bytes + offset, mapping.size);
    if (reservation.defined) reservation.defined->undefine(offset, mapping.size);
    --mapping.memory->mappings;
    mapping.memory->drop_if_unused();
    entry = reservation.mappings.erase(entry);
  }
  reservation.publish();
}

void cuMemSetAccess(Address address, std::size_t size, const CUmemAccessDesc* grants,
                    std::size_t count) {
  require(count > 0);
  const auto lock = lock_virtual_memory();
  Reservation& reservation = reservation_of(address, size);
  const auto [first, end] = reservation.within(address, size);
  std::size_t mapped = 0;
  for (auto entry = first; entry != end; ++entry) mapped += entry->second.size;
  require(mapped == size);
  for (const auto& [location, flags] : valid_grants(grants, count, CUDA_ERROR_INVALID_VALUE)) {
    for (auto entry = first; entry != end; ++entry) entry->second.rights.set(location.id, flags);
  }
  reservation.publish();
}

void cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, Address address) {
  const CUdevice device = device_at(out(location));
  const auto lock = lock_virtual_memory();
  const Rights rights = reservation_of(address).at(address).second.rights;
  out(flags) = device == CU_DEVICE_CPU ? CU_MEM_ACCESS_FLAGS_PROT_NONE : rights.of(device);
}

void cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* pointer) {
  const Address address = address_of(pointer);
  const auto lock = lock_virtual_memory();
  PhysicalMemory& memory = *reservation_of(address).at(address).second.memory;
  out(handle) = reinterpret_cast<CUmemGenericAllocationHandle>(memory.handle);
  ++memory.references;
}

}  // namespace cukiln::cpu
