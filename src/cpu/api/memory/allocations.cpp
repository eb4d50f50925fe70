// Memory allocation and pointer attributes.

#include <algorithm>

#include "cpu/api/streams/capture.hpp"
#include "cpu/api/work.hpp"
#include "cpu/memory/transfer.hpp"

namespace cukiln::cpu {
namespace {

using Kind = Allocation::Kind;

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

/// Allocations are not captured, though a GPU would make nodes of them.
BoundStream running_stream(CUstream handle) {
  BoundStream bound = BoundStream::of(handle);
  require(!is_capturing(bound), CUDA_ERROR_NOT_SUPPORTED);
  check_unsafe_call();
  return bound;
}

void require_managed(Address address, std::size_t size) {
  const AddressSpace::Pin pin;
  const Allocation* memory = address_space().find(address);
  require(memory && memory->kind == Kind::managed && memory->holds(address, size));
}

}  // namespace

void free_when_idle(Address address, Allocation::Kind kind, CUresult otherwise) {
  const std::shared_ptr<Context> context = current_context();
  check_unsafe_call();
  if (address == 0) return require_success(context->status());
  require(address_space().give_up(address, kind), otherwise);
  context->synchronize();
  address_space().free(address);
  require_success(context->status());
}

void cuMemGetInfo(std::size_t* free, std::size_t* total) {
  healthy_context();
  out(total) = total_memory();
  out(free) = *total - std::min(*total, address_space().used_bytes());
}

void cuMemAlloc(Address* address, std::size_t size) {
  require(address != nullptr && size > 0);
  check_unsafe_call();
  *address = address_space().allocate(Kind::buffer, *healthy_context(), size).begin;
}

void cuMemFree(Address address) {
  free_when_idle(address, address < device_base ? Kind::managed : Kind::buffer);
}

void cuMemPoolCreate(CUmemoryPool* handle, const CUmemPoolProps* properties) {
  require(properties != nullptr);
  require_device(properties->location.id);
  give_handle(handle, std::make_shared<Pool>(), nullptr);
}

void cuMemPoolDestroy(CUmemoryPool handle) { take_object<Pool>(handle, CUDA_ERROR_INVALID_VALUE); }

void cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute, void* value) {
  require(value != nullptr && find_object<Pool>(handle));
}

void cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc* grants, std::size_t count) {
  const std::shared_ptr<Pool> pool = object_of<Pool>(handle, CUDA_ERROR_INVALID_VALUE);
  require(grants != nullptr);
  for (const auto& [location, flags] : std::span(grants, count)) {
    require_device(location.id);
    pool->admit(location.id, flags != CU_MEM_ACCESS_FLAGS_PROT_NONE);
  }
}

void cuMemPoolTrimTo(CUmemoryPool handle, std::size_t) {
  object_of<Pool>(handle, CUDA_ERROR_INVALID_VALUE);
}

void cuMemAllocFromPoolAsync(Address* address, std::size_t size, CUmemoryPool handle,
                             CUstream stream) {
  const std::shared_ptr<Pool> pool = object_of<Pool>(handle, CUDA_ERROR_INVALID_VALUE);
  const BoundStream bound = running_stream(stream);
  out(address) = 0;
  if (size > 0)
    *address = address_space().allocate(Kind::buffer, *bound.context, size, {}, pool).begin;
}

void cuMemFreeAsync(Address address, CUstream stream) {
  const BoundStream bound = running_stream(stream);
  if (address == 0) return;
  require(address_space().give_up(address, Kind::buffer));
  bound.add(std::make_shared<Task>([address](const TaskPointer&) {
    address_space().free(address);
    return true;
  }));
}

void cuMemHostAlloc(void** pointer, std::size_t size, unsigned) {
  const std::shared_ptr<Context> context = healthy_context();
  check_unsafe_call();
  out(pointer) = nullptr;
  if (size > 0) *pointer = address_space().allocate(Kind::pinned, *context, size).bytes;
}

void cuMemFreeHost(void* pointer) { free_when_idle(address_of(pointer), Kind::pinned); }

void cuMemHostRegister(void* pointer, std::size_t size, unsigned) {
  require(pointer != nullptr && size > 0 && size <= total_memory() &&
          address_of(pointer) < device_base);
  check_unsafe_call();
  require(address_space().try_register(*healthy_context(), pointer, size),
          CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
}

void cuMemHostUnregister(void* pointer) {
  require(pointer != nullptr);
  free_when_idle(address_of(pointer), Kind::registered, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

void cuMemAllocManaged(Address* address, std::size_t size, unsigned flags) {
  require(address != nullptr && size > 0 &&
          (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
  check_unsafe_call();
  *address = address_space().allocate(Kind::managed, *healthy_context(), size).begin;
}

void cuMemPrefetchAsync(Address address, std::size_t size, CUdevice device, CUstream stream) {
  BoundStream::of(stream);
  if (device != CU_DEVICE_CPU) require_device(device);
  require_managed(address, size);
}

// All pages are the host's, so there is nowhere else to keep them.
void cuMemAdvise(Address address, std::size_t size, CUmem_advise advice, CUdevice device) {
  healthy_context();
  require(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY);
  if (device != CU_DEVICE_CPU) require_device(device);
  require_managed(address, size);
}

void cuMemHostGetDevicePointer(Address* address, void* pointer, unsigned flags) {
  healthy_context();
  require(flags == 0 && address_of(pointer) < device_base && is_allocated(address_of(pointer), 1));
  out(address) = address_of(pointer);
}

void allow_races(Address buffer) {
  const AddressSpace::Pin pin;
  require(is_allocated(buffer, 1));
  address_space().find(buffer)->history = nullptr;
}

void cuPointerGetAttributes(unsigned count, CUpointer_attribute* which, void** values,
                            Address address) {
  require(which != nullptr && values != nullptr);
  const AddressSpace::Pin pin;
  const Allocation* found = address_space().find(address);
  const Allocation none, &memory = found && found->holds(address, 1) ? *found : none;
  for (const CUpointer_attribute attribute : std::span(which, count)) {
    // All attributes of an unknown address are zero.
    const auto give = [&, to = *values++]<class T>(T value) {
      out(static_cast<T*>(to)) = &memory == &none ? static_cast<T>(0) : value;
    };
    switch (attribute) {
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        give(unsigned{memory.is_on_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE});
        break;
      case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: give(address); break;
      case CU_POINTER_ATTRIBUTE_HOST_POINTER: give(memory.is_on_host() ? address : 0); break;
      case CU_POINTER_ATTRIBUTE_IS_MANAGED: give(unsigned{memory.kind == Kind::managed}); break;
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: give(memory.device); break;
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: give(memory.begin); break;
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE: give(memory.size); break;
      default: throw Refusal{CUDA_ERROR_NOT_SUPPORTED};
    }
  }
}

}  // namespace cukiln::cpu
