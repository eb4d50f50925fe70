#include "runtime/memory/allocation.hpp"

#include <cstring>

#include "runtime/memory/host_memory.hpp"
#include "runtime/memory/reclaim.hpp"
#include "support/format.hpp"

namespace cukiln {
namespace runtime {
namespace {

CUdeviceptr take_from_pool(Context& context, std::size_t bytes, const Queue* queue) {
  context.deferred_releases.poll();
  CUdeviceptr address = 0;
  const auto allocate = [&] { return context.pool.allocate(address, bytes, queue); };
  const CUresult status = bytes > context.info.memory_bytes
                              ? CUDA_ERROR_OUT_OF_MEMORY
                              : allocate_or_reclaim(context, std::cref(allocate));
  if (status == CUDA_ERROR_OUT_OF_MEMORY) {
    throw DeviceError(
        formatted("{} is out of memory: {} bytes were asked for, and {} of {} are free",
                  context.info.id, bytes, context.pool.free_bytes(), context.info.memory_bytes),
        {.status = static_cast<int>(status)});
  }
  context.check(status, "allocate memory");
  return address;
}

class DeviceAllocation final : public Allocation {
 public:
  DeviceAllocation(Context& owner, std::size_t bytes, const Queue* queue)
      : Allocation(owner), address(take_from_pool(owner, bytes, queue)) {
    if (queue != nullptr) usage.note(*queue, owner.streams);
  }

  ~DeviceAllocation() override {
    context->quietly([&] { context->pool.release(address, usage.queues(context->streams)); });
  }

  const CUdeviceptr address;
};

/// Pinned or managed memory.
class HostAllocation final : public Allocation {
 public:
  HostAllocation(Context& owner, std::size_t bytes, bool is_managed)
      : Allocation(owner), bytes_(bytes), is_managed_(is_managed) {
    owner.deferred_releases.make_room();
    void* pinned = nullptr;
    const CUresult status = allocate_or_reclaim(owner, [&] {
      if (is_managed) return owner.table.cuMemAllocManaged(&address, bytes, CU_MEM_ATTACH_GLOBAL);
      return owner.table.cuMemHostAlloc(&pinned, bytes,
                                        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    });
    if (status != CUDA_SUCCESS) {
      owner.fail(status, formatted("allocate {} bytes of {} memory", bytes,
                                   is_managed ? "managed" : "pinned"));
    }
    if (!is_managed) address = reinterpret_cast<CUdeviceptr>(pinned);
  }

  ~HostAllocation() override {
    context->quietly([&] { host_memory().remove(address); });
    context->deferred_releases.when_idle(
        [&table = context->table, start = address, is_managed = is_managed_] {
          return is_managed ? table.cuMemFree(start)
                            : table.cuMemFreeHost(reinterpret_cast<void*>(start));
        },
        bytes_);
  }

  bool is_managed() const override { return is_managed_; }

  CUdeviceptr address = 0;

 private:
  std::size_t bytes_;
  bool is_managed_;
};

class BorrowedAllocation final : public Allocation {
 public:
  BorrowedAllocation(Context& borrower, std::shared_ptr<const void> owner)
      : Allocation(borrower), owner_(std::move(owner)) {
    usage.note_everywhere();
  }

  ~BorrowedAllocation() override {
    if (owner_) context->deferred_releases.after_queued_work(std::move(owner_));
  }

 private:
  std::shared_ptr<const void> owner_;
};

/// An empty buffer records its device but has no address, and every device accepts it.
detail::Memory nothing_on(Context& context) { return {make_allocation<Allocation>(context), 0, 0}; }

detail::Memory zeroed(std::shared_ptr<HostAllocation> allocation, std::size_t bytes) {
  const CUdeviceptr address = allocation->address;
  std::memset(reinterpret_cast<void*>(address), 0, bytes);
  host_memory().add(address, bytes, allocation);
  return {std::move(allocation), address, bytes};
}

}  // namespace

detail::Memory allocate_on_device(Context& context, std::size_t bytes, const Stream& stream) {
  const Queue* queue = stream ? &context.queue_for(stream) : nullptr;
  if (bytes == 0) return nothing_on(context);
  if (queue != nullptr && queue->capture) queue = nullptr;  // Not stream-ordered in a graph.
  const Context::Current current(context);
  auto allocation = make_allocation<DeviceAllocation>(context, bytes, queue);
  const CUdeviceptr address = allocation->address;
  return {std::move(allocation), address, bytes};
}

detail::Memory allocate_on_host(Context& context, std::size_t bytes) {
  if (bytes == 0) return nothing_on(context);
  const Context::Current current(context);
  auto allocation = make_allocation<HostAllocation>(context, bytes, false);
  CUdeviceptr mapped = 0;
  context.cuMemHostGetDevicePointer(&mapped, reinterpret_cast<void*>(allocation->address), 0);
  // Unified addressing makes the two equal, and CUDA 12 has it on all supported 64-bit Linux.
  if (mapped != allocation->address) {
    context.fail(CUDA_ERROR_NOT_SUPPORTED, "map host memory at its own address");
  }
  return zeroed(std::move(allocation), bytes);
}

detail::Memory allocate_managed(Context& context, std::size_t bytes) {
  if (bytes == 0) return nothing_on(context);
  const Context::Current current(context);
  // Without this attribute, the host crashes if it touches managed memory while any kernel runs.
  if (!context.has(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)) {
    throw DeviceError(
        formatted("{} cannot share managed memory with the running host: use "
                  "allocate_host",
                  context.info.name));
  }
  return zeroed(make_allocation<HostAllocation>(context, bytes, true), bytes);
}

}  // namespace runtime

detail::Memory detail::Memory::borrow(const Device& device, const void* start, std::size_t count,
                                      std::size_t each, std::size_t alignment,
                                      std::shared_ptr<const void> owner) {
  const auto first = reinterpret_cast<std::uint64_t>(start);
  if (count == 0) return runtime::nothing_on(runtime::state_of(device));
  if (first == 0 || first % alignment != 0 || count > PTRDIFF_MAX / each) {
    throw ArgumentError(formatted("cannot borrow {} elements of {} bytes, aligned to {}, at {:#x}",
                                  count, each, alignment, first));
  }
  return {runtime::make_allocation<runtime::BorrowedAllocation>(runtime::state_of(device),
                                                                std::move(owner)),
          first, count * each};
}

}  // namespace cukiln
