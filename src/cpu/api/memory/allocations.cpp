// Device memory, and the freeing of all kinds.

#include "cpu/api/memory/allocations.hpp"

#include <algorithm>

#include "cpu/api/memory/misuse.hpp"
#include "cpu/api/streams/capture.hpp"
#include "cpu/texture/limits.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {

void give_up(Address address, std::initializer_list<Allocation::Kind> kinds, const char* wanted,
             CUresult otherwise) {
  for (const Allocation::Kind kind : kinds) {
    if (address_space().give_up(address, kind)) return;
  }
  refuse_misuse(formatted("the pointer is {}; the call takes the start of {} that is still in use",
                          describe_pointer(address), wanted),
                otherwise);
}

void give_up_device_memory(Address address) {
  using enum Allocation::Kind;
  const FoundAllocation memory(address);
  if (memory && memory->pool) return give_up(address, {memory->kind}, "an allocation");
  // A managed variable has a name, and is its module's to free.
  const bool is_variable = memory && !memory->name.empty();
  give_up(address, {buffer, graph, is_variable ? buffer : managed}, "device or managed memory");
}

std::shared_ptr<Context> freeing_context() {
  std::shared_ptr<Context> context = current_context();
  check_unsafe_call();
  return context;
}

void free_when_idle(Context& context, Address address) {
  if (address != 0) {
    const std::shared_ptr<Context> owner = [&] {
      const AddressSpace::Pin pin;
      const Allocation* memory = address_space().find(address);
      return memory ? memory->context.lock() : nullptr;
    }();
    context.synchronize();
    if (owner && owner.get() != &context) owner->synchronize();
    address_space().free(address);
  }
  require_success(context.status());
}

CUdevice device_at(const CUmemLocation& location, CUresult no_such_device) {
  require(location.type >= CU_MEM_LOCATION_TYPE_DEVICE &&
          location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE) return CU_DEVICE_CPU;
  try {
    require_device(location.id);
  } catch (const Refusal&) {
    throw Refusal{no_such_device};
  }
  return location.id;
}

std::span<const CUmemAccessDesc> valid_grants(const CUmemAccessDesc* grants, std::size_t count,
                                              CUresult no_such_device) {
  require(grants != nullptr || count == 0);
  for (const auto& [location, flags] : std::span(grants, count)) {
    require(device_at(location, no_such_device) != CU_DEVICE_CPU, CUDA_ERROR_NOT_SUPPORTED);
    require(flags <= CU_MEM_ACCESS_FLAGS_PROT_READ || flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  }
  return {grants, count};
}

void cuMemGetInfo(std::size_t* free, std::size_t* total) {
  healthy_context();
  if (total) *total = total_memory();
  if (free) *free = total_memory() - std::min(total_memory(), Charge::total());
}

void cuMemAlloc(Address* address, std::size_t size) {
  const std::shared_ptr<Context> context = healthy_context();
  require(address != nullptr && size > 0);
  check_unsafe_call();
  *address = address_space().allocate(Allocation::Kind::buffer, *context, size).begin;
}

void cuMemAllocPitch(Address* address, std::size_t* pitch, std::size_t width, std::size_t height,
                     unsigned element_bytes) {
  require(pitch != nullptr && width > 0 && height > 0 &&
          (element_bytes == 4 || element_bytes == 8 || element_bytes == 16));
  require(width <= max_buffer_bytes / height, CUDA_ERROR_OUT_OF_MEMORY);
  const std::size_t padded = round_up(width, texture_limit(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT));
  cuMemAlloc(address, padded * height);
  *pitch = padded;
}

void cuMemFree(Address address) {
  const std::shared_ptr<Context> context = freeing_context();
  if (address != 0) give_up_device_memory(address);
  free_when_idle(*context, address);
}

void allow_races(Address buffer) {
  const FoundAllocation memory(buffer);
  require(static_cast<bool>(memory));
  memory->history = nullptr;
}

}  // namespace cukiln::cpu
