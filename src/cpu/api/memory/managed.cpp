// Managed memory. All its pages are the host's, so advice and prefetches move nothing: they are
// checked, and kept for a program that asks.

#include <algorithm>

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/streams/capture.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

constexpr std::size_t managed_page = 4096;
constexpr CUdevice no_device = -2;

/// The advice on the pages that hold some managed bytes, locked.
class AdvisedPages {
 public:
  AdvisedPages(Address address, std::size_t size) : memory_(address, size) {
    require(size > 0 && memory_.is(Allocation::Kind::managed));
    const std::size_t offset = address - memory_->begin;
    memory_->advice.try_emplace(0);
    first_ = split_at(offset / managed_page);
    end_ = split_at(round_up(offset + size, managed_page) / managed_page);
  }

  void change(auto edit) const {
    for (auto entry = first_; entry != end_; ++entry) edit(entry->second);
  }

  /// What is true of all the pages.
  PageAdvice common() const {
    PageAdvice all = first_->second;
    change([&](const PageAdvice& pages) {
      all.is_read_mostly &= pages.is_read_mostly;
      all.accessors &= pages.accessors;
      if (pages.preferred != all.preferred) all.preferred = {};
      if (pages.last_prefetch != all.last_prefetch) all.last_prefetch = {};
    });
    return all;
  }

 private:
  using Entry = std::map<std::size_t, PageAdvice>::iterator;

  static std::mutex& mutex() {
    static const Immortal<std::mutex> one;
    return *one;
  }

  Entry split_at(std::size_t page) const {
    const PageAdvice before = std::prev(memory_->advice.upper_bound(page))->second;
    return memory_->advice.try_emplace(page, before).first;
  }

  FoundAllocation memory_;
  const std::lock_guard<std::mutex> lock_{mutex()};
  Entry first_, end_;
};

CUmemLocation location_of(CUdevice device) {
  if (device == CU_DEVICE_CPU) return {CU_MEM_LOCATION_TYPE_HOST, 0};
  require_device(device);
  return {CU_MEM_LOCATION_TYPE_DEVICE, device};
}

/// Checks `location`, and gives equal places equal values.
CUmemLocation normalized(const CUmemLocation& location, CUresult no_such_device) {
  const CUdevice device = device_at(location, no_such_device);
  if (location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)
    return {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
  return location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA ? location : location_of(device);
}

CUdevice device_or_none(const CUmemLocation& location) {
  return location.type == CU_MEM_LOCATION_TYPE_INVALID ? no_device : device_at(location);
}

int id_or_none(const CUmemLocation& location) {
  return location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA ? location.id : device_or_none(location);
}

std::uint64_t accessor_bit(CUdevice device) { return std::uint64_t{1} << (device - CU_DEVICE_CPU); }

int range_attribute(const PageAdvice& advice, CUmem_range_attribute attribute) {
  switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: return advice.is_read_mostly;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION: return device_or_none(advice.preferred);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE: return advice.preferred.type;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID: return id_or_none(advice.preferred);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION: return device_or_none(advice.last_prefetch);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE: return advice.last_prefetch.type;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID: return id_or_none(advice.last_prefetch);
    default: throw Refusal{CUDA_ERROR_INVALID_VALUE};
  }
}

void list_accessors(const PageAdvice& advice, std::span<int> devices) {
  std::ranges::fill(devices, no_device);
  auto next = devices.begin();
  for (CUdevice device = CU_DEVICE_CPU; device < image::cpu_ordinals; ++device) {
    if ((advice.accessors & accessor_bit(device)) != 0 && next != devices.end()) *next++ = device;
  }
}

}  // namespace

void cuMemAllocManaged(Address* address, std::size_t size, unsigned flags) {
  const std::shared_ptr<Context> context = healthy_context();
  require(address != nullptr && size > 0 &&
          (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
  check_unsafe_call();
  *address = address_space().allocate(Allocation::Kind::managed, *context, size).begin;
}

void cuMemPrefetchAsync_v2(Address address, std::size_t size, CUmemLocation location,
                           unsigned flags, CUstream stream) {
  BoundStream::of(stream);
  require(flags == 0);
  location = normalized(location, CUDA_ERROR_INVALID_DEVICE);
  AdvisedPages(address, size).change([&](PageAdvice& pages) { pages.last_prefetch = location; });
}

void cuMemPrefetchAsync(Address address, std::size_t size, CUdevice device, CUstream stream) {
  cuMemPrefetchAsync_v2(address, size, location_of(device), 0, stream);
}

void cuMemAdvise_v2(Address address, std::size_t size, CUmem_advise advice,
                    CUmemLocation location) {
  healthy_context();
  require(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY);
  require(location.type != CU_MEM_LOCATION_TYPE_INVALID);  // Even where it is not used.
  const bool has_location =
      advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || advice >= CU_MEM_ADVISE_SET_ACCESSED_BY;
  location = has_location ? normalized(location, CUDA_ERROR_INVALID_VALUE) : CUmemLocation{};
  AdvisedPages(address, size).change([&](PageAdvice& pages) {
    switch (advice) {
      case CU_MEM_ADVISE_SET_READ_MOSTLY: pages.is_read_mostly = true; break;
      case CU_MEM_ADVISE_UNSET_READ_MOSTLY: pages.is_read_mostly = false; break;
      case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
      case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: pages.preferred = location; break;
      case CU_MEM_ADVISE_SET_ACCESSED_BY:
        pages.accessors |= accessor_bit(device_at(location));
        break;
      case CU_MEM_ADVISE_UNSET_ACCESSED_BY: pages.accessors &= ~accessor_bit(device_at(location));
    }
  });
}

void cuMemAdvise(Address address, std::size_t size, CUmem_advise advice, CUdevice device) {
  const auto type =
      device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
  cuMemAdvise_v2(address, size, advice, {type, device});
}

void cuMemRangeGetAttribute(void* data, std::size_t data_bytes, CUmem_range_attribute attribute,
                            Address address, std::size_t size) {
  healthy_context();
  require(data != nullptr && data_bytes > 0 && data_bytes % sizeof(int) == 0);
  const PageAdvice advice = AdvisedPages(address, size).common();
  const std::span values(static_cast<int*>(data), data_bytes / sizeof(int));
  if (attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY) return list_accessors(advice, values);
  require(values.size() == 1);
  values[0] = range_attribute(advice, attribute);
}

void cuMemRangeGetAttributes(void** data, std::size_t* data_bytes,
                             CUmem_range_attribute* attributes, std::size_t count, Address address,
                             std::size_t size) {
  require(data != nullptr && data_bytes != nullptr && attributes != nullptr && count > 0);
  for (std::size_t i = 0; i < count; ++i)
    cuMemRangeGetAttribute(data[i], data_bytes[i], attributes[i], address, size);
}

// The host and all streams may use managed memory at once, so an attachment changes nothing.
void cuStreamAttachMemAsync(CUstream stream, Address address, std::size_t size, unsigned flags) {
  const BoundStream bound = BoundStream::of(stream);
  require_no_capture_of(bound);
  require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
          (flags == CU_MEM_ATTACH_SINGLE && bound.stream));
  const FoundAllocation memory(address);
  require(memory.is(Allocation::Kind::managed) && memory->begin == address &&
          (size == 0 || size == memory->size));
}

}  // namespace cukiln::cpu
