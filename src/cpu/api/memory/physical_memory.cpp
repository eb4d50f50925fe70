// Memory that has no address until it is mapped.

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/memory/shareable.hpp"
#include "cpu/api/memory/virtual_memory.hpp"

namespace cukiln::cpu {
namespace {

/// A device address is not the host's, so the host could not use memory that is mapped for it.
void require_properties(const CUmemAllocationProp* properties) {
  require(properties != nullptr && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
  require(device_at(properties->location, CUDA_ERROR_INVALID_DEVICE) != CU_DEVICE_CPU,
          CUDA_ERROR_NOT_SUPPORTED);
}

void give_physical_memory(CUmemGenericAllocationHandle* handle, PhysicalMemory made) {
  require(handle != nullptr && made.size > 0 && made.size % mapping_granularity == 0);
  made.bytes = made.file ? Storage::shared(made.file, made.size) : Storage::aliasable(made.size);
  const auto memory = std::make_shared<PhysicalMemory>(std::move(made));
  give_handle(&memory->handle, memory, nullptr);
  *handle = reinterpret_cast<CUmemGenericAllocationHandle>(memory->handle);
}

}  // namespace

std::shared_ptr<PhysicalMemory> PhysicalMemory::of(CUmemGenericAllocationHandle handle) {
  std::shared_ptr<PhysicalMemory> memory =
      find_object<PhysicalMemory>(reinterpret_cast<void*>(handle));
  require(memory && memory->references > 0);
  return memory;
}

void PhysicalMemory::drop_if_unused() const {
  if (references == 0 && mappings == 0) take_object<PhysicalMemory>(handle);
}

void cuMemGetAllocationGranularity(std::size_t* bytes, const CUmemAllocationProp* properties,
                                   CUmemAllocationGranularity_flags kind) {
  require_properties(properties);
  require(kind <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
  out(bytes) = mapping_granularity;
}

void cuMemCreate(CUmemGenericAllocationHandle* handle, std::size_t size,
                 const CUmemAllocationProp* properties, unsigned long long flags) {
  require_properties(properties);
  require(flags == 0);
  PhysicalMemory memory{*properties, size};
  memory.properties
      .reserved = {};  // It is neither compressed nor open to RDMA, whatever was asked.
  memory.charge = std::make_unique<Charge>(size);
  if (is_shareable(properties->requestedHandleTypes))
    memory.file = make_shareable_file(size, std::as_bytes(std::span(&memory.properties, 1)));
  give_physical_memory(handle, std::move(memory));
}

void cuMemRelease(CUmemGenericAllocationHandle handle) {
  const auto lock = lock_virtual_memory();
  const std::shared_ptr<PhysicalMemory> memory = PhysicalMemory::of(handle);
  --memory->references;
  memory->drop_if_unused();
}

void cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                            CUmemGenericAllocationHandle handle) {
  const auto lock = lock_virtual_memory();
  out(properties) = PhysicalMemory::of(handle)->properties;
}

void cuMemExportToShareableHandle(void* shareable, CUmemGenericAllocationHandle handle,
                                  CUmemAllocationHandleType type, unsigned long long flags) {
  const auto lock = lock_virtual_memory();
  export_file(shareable, PhysicalMemory::of(handle)->file, type, flags);
}

void cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* shareable,
                                    CUmemAllocationHandleType type) {
  CUmemAllocationProp properties{};
  auto [file, size] =
      import_file(shareable, type, std::as_writable_bytes(std::span(&properties, 1)));
  require_properties(&properties);
  give_physical_memory(handle, {properties, size, std::move(file)});
}

}  // namespace cukiln::cpu
