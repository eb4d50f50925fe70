#include "runtime/memory/pool.hpp"

#include <algorithm>

namespace cukiln::runtime {

Pool::Pool(const Connection& connection, const StreamRegistry& streams)
    : connection_(connection),
      streams_(streams),
      ready_(*streams.always_idle),
      reclaim_(connection, CU_STREAM_NON_BLOCKING, 0) {
  const Connection::Current current(connection);
  if (!connection.has(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)) return;

  const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, connection.device()}};
  connection.cuMemPoolCreate(&native_, &properties);
  // Freed memory stays in the pool for the next buffer; the driver takes it back when another
  // allocator in the process runs short. No stream is made to wait for another to get memory.
  std::uint64_t keep_all = UINT64_MAX;
  int never = 0;
  try {
    connection.cuMemPoolSetAttribute(native_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep_all);
    connection.cuMemPoolSetAttribute(native_, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES,
                                     &never);
  } catch (const DeviceError&) {
    connection.table.cuMemPoolDestroy(native_);
    throw;
  }
}

Pool::~Pool() {
  connection_.quietly([&] {
    if (native_ == nullptr) return;
    connection_.table.cuStreamSynchronize(ready_.native());
    connection_.table.cuStreamSynchronize(reclaim_.native());
    connection_.cuMemPoolDestroy(native_);
  });
}

CUresult Pool::allocate(CUdeviceptr& address, std::size_t bytes, const Queue* queue) {
  const driver::Table& table = connection_.table;
  if (native_ == nullptr) return table.cuMemAlloc(&address, bytes);
  CUresult status =
      table.cuMemAllocFromPoolAsync(&address, bytes, native_, (queue ? *queue : ready_).native());
  if (status != CUDA_SUCCESS || queue != nullptr) return status;
  status = table.cuStreamSynchronize(ready_.native());
  if (status != CUDA_SUCCESS) table.cuMemFreeAsync(address, ready_.native());
  return status;
}

void Pool::release(CUdeviceptr address, std::vector<SharedQueue> users) {
  const driver::Table& table = connection_.table;
  if (native_ == nullptr) {
    for (const SharedQueue& user : users) user->synchronize();
    return connection_.cuMemFree(address);
  }
  // Frees on `reclaim_` queue behind one another, so it is used only if several streams are busy.
  if (users.size() > 1) {
    std::erase_if(users, [&](const SharedQueue& user) {
      return user->observe(table.cuStreamQuery) == CUDA_SUCCESS;
    });
  }
  const Queue* last = users.empty() ? &ready_ : users.size() == 1 ? users[0].get() : &reclaim_;
  try {
    for (const SharedQueue& user : users) {
      if (user.get() != last) last->follow(*user);
    }
  } catch (const DeviceError&) {
    for (const SharedQueue& user : users) user->synchronize();
  }
  last->observe([&](CUstream stream) { connection_.cuMemFreeAsync(address, stream); });
}

bool Pool::is_settled() const {
  return std::ranges::all_of(streams_.all(), &Queue::is_idle) && reclaim_.is_idle();
}

void Pool::trim() {
  if (native_ == nullptr) return;
  // The pool counts memory as unused only once the host has seen its stream get past the free.
  ready_.wait();
  if (reclaim_.is_idle()) reclaim_.wait();
  connection_.cuMemPoolTrimTo(native_, 0);
}

std::size_t Pool::free_bytes() {
  trim();
  std::size_t free = 0, total = 0;
  connection_.cuMemGetInfo(&free, &total);
  return free;
}

}  // namespace cukiln::runtime
