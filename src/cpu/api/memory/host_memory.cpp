// Pinned and registered host memory, which kernels find at the host's own address.

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/streams/capture.hpp"

namespace cukiln::cpu {

void cuMemHostAlloc(void** pointer, std::size_t size, unsigned flags) {
  constexpr unsigned known_flags =
      CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
  const std::shared_ptr<Context> context = healthy_context();
  require((flags & ~known_flags) == 0);
  check_unsafe_call();
  out(pointer) = nullptr;
  if (size == 0) return;
  const Allocation& memory = address_space().allocate(Allocation::Kind::pinned, *context, size);
  memory.host_flags = flags | CU_MEMHOSTALLOC_PORTABLE;
  *pointer = memory.bytes;
}

void cuMemAllocHost(void** pointer, std::size_t size) { cuMemHostAlloc(pointer, size, 0); }

void cuMemFreeHost(void* pointer) {
  const std::shared_ptr<Context> context = freeing_context();
  if (pointer) give_up(address_of(pointer), {Allocation::Kind::pinned}, "pinned host memory");
  free_when_idle(*context, address_of(pointer));
}

void cuMemHostRegister(void* pointer, std::size_t size, unsigned flags) {
  constexpr unsigned kept_flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
  constexpr unsigned known_flags =
      kept_flags | CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY;
  const std::shared_ptr<Context> context = healthy_context();
  const Address address = address_of(pointer);
  require(address != 0 && address < device_base && size > 0 && size <= total_memory() &&
          (flags & ~known_flags) == 0 && is_host_memory(address, size));
  const FoundAllocation known(address);
  require(!known || known.is(Allocation::Kind::registered));
  check_unsafe_call();
  const Allocation* memory = address_space().try_register(*context, pointer, size);
  require(memory != nullptr, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  memory->host_flags = flags & kept_flags;
}

void cuMemHostUnregister(void* pointer) {
  require(pointer != nullptr);
  const std::shared_ptr<Context> context = freeing_context();
  const Address address = address_of(pointer);
  const CUresult otherwise =
      FoundAllocation(address) ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
  give_up(address, {Allocation::Kind::registered}, "registered memory", otherwise);
  free_when_idle(*context, address);
}

void cuMemHostGetDevicePointer(Address* address, void* pointer, unsigned flags) {
  healthy_context();
  const FoundAllocation memory(address_of(pointer));
  require(flags == 0 && memory && memory->is_on_host());
  out(address) = address_of(pointer);
}

// With unified addressing, all pinned memory is mapped.
void cuMemHostGetFlags(unsigned* flags, void* pointer) {
  healthy_context();
  const FoundAllocation memory(address_of(pointer));
  require(memory.is(Allocation::Kind::pinned) || memory.is(Allocation::Kind::registered));
  out(flags) = memory->host_flags | CU_MEMHOSTALLOC_DEVICEMAP;
}

}  // namespace cukiln::cpu
