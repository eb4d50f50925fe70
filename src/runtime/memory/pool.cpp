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

bool Pool::try_release(CUdeviceptr address, const std::vector<SharedQueue>& users) {
  const Queue* last = &ready_;
  try {
    last = queue_after(users);
    if (last == nullptr) return false;
  } catch (const DeviceError&) {
    for (const SharedQueue& user : users) user->synchronize();
  }
  if (native_ != nullptr) {
    last->observe([&](CUstream stream) { connection_.cuMemFreeAsync(address, stream); });
  } else {
    last->synchronize();
    connection_.cuMemFree(address);
  }
  return true;
}

const Queue* Pool::queue_after(const std::vector<SharedQueue>& users) const {
  const auto takes_frees = [](const Queue& user) {
    return user.is_this_threads() && !user.is_hidden();
  };
  if (users.size() == 1 && takes_frees(*users[0])) return users[0].get();
  std::vector<std::pair<const Queue*, std::unique_ptr<const NativeEvent>>> busy;
  for (const SharedQueue& user : users) {
    if (!user->is_lent() && user->is_idle()) continue;
    auto end = user->try_mark_end();
    if (!end) return nullptr;
    if (!end->is_reached()) busy.emplace_back(user.get(), std::move(end));
  }
  // Frees on `reclaim_` queue behind one another, so it is the last resort.
  if (busy.empty()) return &ready_;
  if (busy.size() == 1 && takes_frees(*busy[0].first)) return busy[0].first;
  for (const auto& [user, end] : busy) reclaim_.follow(*end);
  return &reclaim_;
}

void Pool::admit(CUdevice peer) const {
  if (native_ == nullptr) return;
  const CUmemAccessDesc grant{{CU_MEM_LOCATION_TYPE_DEVICE, peer},
                              CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const Connection::Current current(connection_);
  connection_.cuMemPoolSetAccess(native_, &grant, 1);
}

bool Pool::is_settled() const {
  return std::ranges::all_of(streams_.in_reach(), &Queue::is_idle) && reclaim_.is_idle();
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
