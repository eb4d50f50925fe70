// Memory pools, and allocation in a stream's order.

#include <tuple>

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/memory/shareable.hpp"
#include "cpu/api/streams/capture.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

std::shared_ptr<Pool> pool_of(CUmemoryPool handle) {
  return object_of<Pool>(handle, CUDA_ERROR_INVALID_VALUE);
}

std::shared_ptr<Pool> make_pool(const CUmemPoolProps& properties) {
  const bool is_managed = properties.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED;
  require(is_managed || properties.allocType == CU_MEM_ALLOCATION_TYPE_PINNED);
  if (!is_managed || properties.location.type != CU_MEM_LOCATION_TYPE_INVALID)
    device_at(properties.location);
  auto pool = std::make_shared<Pool>(properties);
  give_handle(&pool->handle, pool, nullptr);
  return pool;
}

Allocation::Kind kind_of(const Pool& pool) {
  if (pool.properties.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED) return Allocation::Kind::managed;
  return pool.is_on_device() ? Allocation::Kind::buffer : Allocation::Kind::pinned;
}

/// The default and the current pool of a location, locked.
class LocalPools {
  struct Pair {
    CUmemoryPool standard = nullptr, chosen = nullptr;
  };
  struct All {
    std::mutex mutex;
    std::map<std::tuple<CUmemAllocationType, CUmemLocationType, int>, Pair> by_place;
  };

  static All& all() {
    static const Immortal<All> pools;
    return *pools;
  }

 public:
  LocalPools(const CUmemLocation* location, CUmemAllocationType type) {
    require(location != nullptr);
    const bool has_id = location->type == CU_MEM_LOCATION_TYPE_DEVICE ||
                        location->type == CU_MEM_LOCATION_TYPE_HOST_NUMA;
    properties_ = {type, 0, {location->type, has_id ? location->id : 0}};
    pair_ = &all().by_place[{type, location->type, properties_.location.id}];
    if (pair_->standard) return;
    const std::shared_ptr<Pool> pool = make_pool(properties_);
    pool->is_default = true;
    pair_->standard = pool->handle;
  }

  CUmemoryPool standard() const { return pair_->standard; }
  /// A pool stops being current when it is destroyed.
  CUmemoryPool current() const {
    return find_object<Pool>(pair_->chosen) ? pair_->chosen : pair_->standard;
  }
  void choose(CUmemoryPool handle) const {
    const std::shared_ptr<Pool> pool = pool_of(handle);
    require(!pool->is_imported && pool->properties.allocType == properties_.allocType &&
            pool->properties.location.type == properties_.location.type &&
            (!pool->is_on_device() || pool->properties.location == properties_.location));
    pair_->chosen = handle;
  }

 private:
  const std::lock_guard<std::mutex> lock_{all().mutex};
  CUmemPoolProps properties_{};
  Pair* pair_ = nullptr;
};

LocalPools pools_of_device(CUdevice device) {
  require_device(device);
  const CUmemLocation location{CU_MEM_LOCATION_TYPE_DEVICE, device};
  return {&location, CU_MEM_ALLOCATION_TYPE_PINNED};
}

bool is_reuse_policy(CUmemPool_attribute attribute) {
  return attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES &&
         attribute <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
}

std::uint64_t amount_of(const Pool& pool, CUmemPool_attribute attribute) {
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: return pool.release_threshold;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: return pool.usage().reserved;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: return pool.usage().reserved_high;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: return pool.usage().used;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: return pool.usage().used_high;
    default: throw Refusal{CUDA_ERROR_INVALID_VALUE};
  }
}

}  // namespace

void cuMemPoolCreate(CUmemoryPool* handle, const CUmemPoolProps* properties) {
  require(handle != nullptr && properties != nullptr);
  FileDescriptor file;
  if (is_shareable(properties->handleTypes))
    file = make_shareable_file(0, std::as_bytes(std::span(properties, 1)));
  const std::shared_ptr<Pool> pool = make_pool(*properties);
  pool->file = std::move(file);
  *handle = pool->handle;
}

void cuMemPoolDestroy(CUmemoryPool handle) {
  require(!pool_of(handle)->is_default);
  take_object<Pool>(handle, CUDA_ERROR_INVALID_VALUE);
}

void cuDeviceGetDefaultMemPool(CUmemoryPool* handle, CUdevice device) {
  out(handle) = pools_of_device(device).standard();
}

void cuDeviceGetMemPool(CUmemoryPool* handle, CUdevice device) {
  out(handle) = pools_of_device(device).current();
}

void cuDeviceSetMemPool(CUdevice device, CUmemoryPool handle) {
  pools_of_device(device).choose(handle);
}

void cuMemGetDefaultMemPool(CUmemoryPool* handle, CUmemLocation* location,
                            CUmemAllocationType type) {
  out(handle) = LocalPools(location, type).standard();
}

void cuMemGetMemPool(CUmemoryPool* handle, CUmemLocation* location, CUmemAllocationType type) {
  out(handle) = LocalPools(location, type).current();
}

void cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool handle) {
  LocalPools(location, type).choose(handle);
}

void cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  const std::shared_ptr<Pool> pool = pool_of(handle);
  require(value != nullptr);
  if (is_reuse_policy(attribute)) {
    pool->reuse_policies[attribute - 1] = *static_cast<int*>(value) != 0;
    return;
  }
  const std::uint64_t amount = *static_cast<std::uint64_t*>(value);
  if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
    pool->release_threshold = amount;
    return;
  }
  const bool is_used = attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH;
  require(amount == 0 && (is_used || attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH));
  is_used ? pool->reset_used_high() : pool->reset_reserved_high();
}

void cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  const std::shared_ptr<Pool> pool = pool_of(handle);
  if (is_reuse_policy(attribute)) {
    out(static_cast<int*>(value)) = pool->reuse_policies[attribute - 1];
  } else {
    out(static_cast<std::uint64_t*>(value)) = amount_of(*pool, attribute);
  }
}

void cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc* grants, std::size_t count) {
  const std::shared_ptr<Pool> pool = pool_of(handle);
  for (const auto& [location, flags] : valid_grants(grants, count, CUDA_ERROR_INVALID_DEVICE)) {
    require(location != pool->properties.location || flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            CUDA_ERROR_INVALID_DEVICE);
    pool->set_access(location.id, flags);
  }
}

void cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool handle, CUmemLocation* location) {
  const std::shared_ptr<Pool> pool = pool_of(handle);
  const CUdevice device = device_at(out(location));
  const auto of_host = kind_of(*pool) == Allocation::Kind::buffer
                           ? CU_MEM_ACCESS_FLAGS_PROT_NONE
                           : CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  out(flags) = device == CU_DEVICE_CPU ? of_host : pool->access_of(device);
}

void cuMemPoolTrimTo(CUmemoryPool handle, std::size_t kept_bytes) {
  pool_of(handle)->trim(kept_bytes);
}

void cuMemPoolExportToShareableHandle(void* shareable, CUmemoryPool handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  export_file(shareable, pool_of(handle)->file, type, flags);
}

void cuMemPoolImportFromShareableHandle(CUmemoryPool* handle, void* shareable,
                                        CUmemAllocationHandleType type, unsigned long long flags) {
  CUmemPoolProps properties{};
  ImportedFile imported =
      import_file(shareable, type, std::as_writable_bytes(std::span(&properties, 1)));
  require(handle != nullptr && flags == 0 && imported.size == 0);
  const std::shared_ptr<Pool> pool = make_pool(properties);
  pool->file = std::move(imported.file);
  pool->is_imported = true;
  *handle = pool->handle;
}

void cuMemAllocFromPoolAsync(Address* address, std::size_t size, CUmemoryPool handle,
                             CUstream stream) {
  const std::shared_ptr<Pool> pool = pool_of(handle);
  const BoundStream bound = BoundStream::of(stream);
  require(!pool->is_imported);
  out(address) = 0;
  if (size == 0) return;
  if (is_capturing(bound)) {
    *address = capture_allocation(bound, size);
    return;
  }
  check_unsafe_call();
  *address = address_space().allocate(kind_of(*pool), *bound.context, size, {}, pool).begin;
}

void cuMemAllocAsync(Address* address, std::size_t size, CUstream stream) {
  const CUmemoryPool pool = pools_of_device(BoundStream::of(stream).context->device).current();
  cuMemAllocFromPoolAsync(address, size, pool, stream);
}

void cuMemFreeAsync(Address address, CUstream stream) {
  const BoundStream bound = BoundStream::of(stream);
  if (address == 0) return;
  if (is_capturing(bound)) return capture_free(bound, address);
  check_unsafe_call();
  const FoundAllocation memory(address);
  require(!memory.is(Allocation::Kind::managed) || memory->pool, CUDA_ERROR_NOT_SUPPORTED);
  give_up_device_memory(address);
  bound.add(std::make_shared<Task>([address](const TaskPointer&) {
    address_space().free(address);
    return true;
  }));
}

}  // namespace cukiln::cpu
