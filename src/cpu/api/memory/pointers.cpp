// What is known of a pointer.

#include <cstring>

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/memory/virtual_memory.hpp"

namespace cukiln::cpu {
namespace {

/// An attribute's value, and how many bytes the caller has for it.
struct PointerAttribute {
  template <class T>
  PointerAttribute(T value) : size(sizeof(T)) {
    std::memcpy(&bits, &value, size);
  }

  std::uint64_t bits = 0;
  std::size_t size;
};

CUmemAccess_flags access_from(Context& context, const Allocation& memory, Address address) {
  if (memory.kind == Allocation::Kind::reserved)
    return memory.range_for(context.device, address).rights.of(context.device);
  return memory.admits(context) ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE
                                : CU_MEM_ACCESS_FLAGS_PROT_NONE;
}

/// The allocation or, in a reservation, the one mapping that holds `address`.
MappingInfo mapping_of(const Allocation& memory, Address address) {
  if (memory.kind == Allocation::Kind::reserved) return mapping_at(address);
  return {memory.begin, memory.size,   memory.begin,
          memory.size,  memory.device, memory.pool ? memory.pool->properties.handleTypes : 0};
}

PointerAttribute attribute_of(const Allocation& memory, CUpointer_attribute attribute,
                              Address address) {
  const bool is_managed = memory.kind == Allocation::Kind::managed;
  const MappingInfo mapping = mapping_of(memory, address);
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: {
      const std::shared_ptr<Context> context = memory.pool ? nullptr : memory.context.lock();
      return context ? context->handle : nullptr;
    }
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return memory.is_on_host() && !is_managed ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return address;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return memory.is_on_host() ? address : 0;
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return unsigned{memory.has_synchronous_operations};
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return memory.id;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return unsigned{is_managed};
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return mapping.device;
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
      return memory.kind == Allocation::Kind::buffer && !memory.pool;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return mapping.range_begin;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return mapping.range_size;
    case CU_POINTER_ATTRIBUTE_MAPPED: return true;
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: return mapping.handle_types;
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: return false;
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return memory.size > 0 ? access_from(*current_context(), memory, address)
                             : CU_MEM_ACCESS_FLAGS_PROT_NONE;
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return memory.pool ? memory.pool->handle : nullptr;
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return mapping.size;
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return mapping.begin;
  }
  throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

}  // namespace

void cuPointerGetAttributes(unsigned count, CUpointer_attribute* which, void** values,
                            Address address) {
  require(which != nullptr && values != nullptr);
  const FoundAllocation memory(address);
  const Allocation none;
  for (unsigned i = 0; i < count; ++i) {
    PointerAttribute value = attribute_of(memory ? *memory : none, which[i], address);
    if (!memory) value.bits = 0;  // All attributes of an unknown address are zero.
    require(values[i] != nullptr);
    std::memcpy(values[i], &value.bits, value.size);
  }
}

void cuPointerGetAttribute(void* value, CUpointer_attribute attribute, Address address) {
  const FoundAllocation memory(address);
  require(memory && (attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || memory->is_on_host()));
  cuPointerGetAttributes(1, &attribute, &value, address);
}

void cuPointerSetAttribute(const void* value, CUpointer_attribute attribute, Address address) {
  const FoundAllocation memory(address);
  require(value != nullptr && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS && memory);
  memory->has_synchronous_operations = *static_cast<const unsigned*>(value) != 0;
}

void cuMemGetAddressRange(Address* begin, std::size_t* size, Address address) {
  healthy_context();
  const FoundAllocation memory(address);
  require(static_cast<bool>(memory), CUDA_ERROR_NOT_FOUND);
  const MappingInfo mapping = mapping_of(*memory, address);
  if (begin) *begin = mapping.begin;
  if (size) *size = mapping.size;
}

}  // namespace cukiln::cpu
