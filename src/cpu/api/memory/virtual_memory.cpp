// Reserved addresses, and the memory that is mapped to them. A reservation is mapped from its start
// on, without gaps, and no memory is mapped twice; other uses are not supported.

#include <map>
#include <mutex>
#include <vector>

#include "cpu/api/handles.hpp"
#include "cpu/memory/address_space.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

/// Far less than a GPU's, so that an overrun is found sooner.
constexpr std::size_t granularity = 4096;

struct PhysicalMemory {
  explicit PhysicalMemory(std::size_t bytes) : size(bytes) {}

  const std::size_t size;
  std::atomic<bool> is_mapped = false;
};

struct Reservation {
  std::size_t size = 0;
  std::vector<std::size_t> starts;  ///< The offset of each mapping.
  std::size_t mapped = 0;
  std::size_t accessible = 0;
};

/// The reservation that holds a range, locked.
class ReservedRange {
  struct Reservations {
    std::mutex mutex;
    std::map<Address, Reservation> by_start;
  };

  static Reservations& all() {
    static const Immortal<Reservations> reservations;
    return *reservations;
  }

 public:
  static void add(Address start, std::size_t size) {
    const std::lock_guard lock(all().mutex);
    all().by_start[start] = {size};
  }

  ReservedRange(Address address, std::size_t size) {
    const auto after = all().by_start.upper_bound(address);
    require(after != all().by_start.begin());
    start = std::prev(after)->first;
    whole = &std::prev(after)->second;
    begin = address - start;
    end = begin + size;
    require(size > 0 && size <= whole->size && begin <= whole->size - size &&
            (begin | size) % granularity == 0);
  }

  void make_accessible(std::size_t size) const {
    address_space().resize(start, size);
    whole->accessible = size;
  }
  void remove() const { all().by_start.erase(start); }

  Address start = 0;
  Reservation* whole = nullptr;
  std::size_t begin = 0, end = 0;

 private:
  const std::lock_guard<std::mutex> lock_{all().mutex};
};

void require_properties(const CUmemAllocationProp* properties) {
  require(properties != nullptr && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
  require_device(properties->location.id);
}

}  // namespace

void cuMemGetAllocationGranularity(std::size_t* bytes, const CUmemAllocationProp* properties,
                                   CUmemAllocationGranularity_flags) {
  require_properties(properties);
  out(bytes) = granularity;
}

void cuMemAddressReserve(Address* address, std::size_t size, std::size_t alignment, Address,
                         unsigned long long flags) {
  require(address != nullptr && size > 0 && size % granularity == 0 && flags == 0 &&
          (alignment & (alignment - 1)) == 0 && alignment <= buffer_lead);
  *address = address_space()
                 .adopt(Allocation::Kind::reserved, *healthy_context(), Storage::pages(size), size)
                 .begin;
  ReservedRange::add(*address, size);
}

void cuMemAddressFree(Address address, std::size_t size) {
  const ReservedRange range(address, size);
  require(size == range.whole->size && range.whole->mapped == 0);
  address_space().free(address);
  range.remove();
}

void cuMemCreate(CUmemGenericAllocationHandle* handle, std::size_t size,
                 const CUmemAllocationProp* properties, unsigned long long flags) {
  require_properties(properties);
  require(handle != nullptr && size > 0 && size % granularity == 0 && flags == 0);
  require(size <= total_memory() - std::min(total_memory(), address_space().used_bytes()),
          CUDA_ERROR_OUT_OF_MEMORY);
  void* made = nullptr;
  give_handle(&made, std::make_shared<PhysicalMemory>(size), nullptr);
  *handle = reinterpret_cast<CUmemGenericAllocationHandle>(made);
}

void cuMemRelease(CUmemGenericAllocationHandle handle) {
  take_object<PhysicalMemory>(reinterpret_cast<void*>(handle), CUDA_ERROR_INVALID_VALUE);
}

void cuMemMap(Address address, std::size_t size, std::size_t offset,
              CUmemGenericAllocationHandle handle, unsigned long long flags) {
  const std::shared_ptr<PhysicalMemory> memory =
      object_of<PhysicalMemory>(reinterpret_cast<void*>(handle), CUDA_ERROR_INVALID_VALUE);
  const ReservedRange range(address, size);
  require(offset == 0 && flags == 0 && size <= memory->size && range.begin >= range.whole->mapped);
  require(range.begin == range.whole->mapped && !memory->is_mapped.exchange(true),
          CUDA_ERROR_NOT_SUPPORTED);
  range.whole->starts.push_back(range.begin);
  range.whole->mapped = range.end;
}

void cuMemSetAccess(Address address, std::size_t size, const CUmemAccessDesc* grants,
                    std::size_t count) {
  const ReservedRange range(address, size);
  require(grants != nullptr && count > 0 && range.end <= range.whole->mapped);
  require(count == 1 && grants->location.id == current_context()->device &&
              grants->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE &&
              range.begin <= range.whole->accessible,
          CUDA_ERROR_NOT_SUPPORTED);
  range.make_accessible(std::max(range.end, range.whole->accessible));
}

void cuMemUnmap(Address address, std::size_t size) {
  const ReservedRange range(address, size);
  std::vector<std::size_t>& starts = range.whole->starts;
  const auto first = std::ranges::lower_bound(starts, range.begin);
  require(first != starts.end() && *first == range.begin && range.end <= range.whole->mapped);
  require(range.end == range.whole->mapped, CUDA_ERROR_NOT_SUPPORTED);
  starts.erase(first, starts.end());
  range.whole->mapped = range.begin;
  range.make_accessible(std::min(range.begin, range.whole->accessible));
}

}  // namespace cukiln::cpu
