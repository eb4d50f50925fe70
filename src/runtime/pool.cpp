#include "runtime/pool.hpp"

#include <algorithm>

namespace cukiln::runtime {

Pool::Pool(const Connection& connection, const Streams& streams)
    : connection_(connection),
      streams_(streams),
      ready_(*streams.always_idle),
      reclaim_(connection, driver::stream_non_blocking, 0) {
  const driver::Table& table = connection.table;
  const Connection::Current current(connection);
  if (!connection.has(driver::DeviceAttribute::memory_pools)) return;

  const driver::PoolProperties properties{.device = connection.device()};
  connection.check(table.pool_create(&native_, &properties), "create a memory pool");
  // Freed memory stays in the pool for the next buffer; the driver takes it back when another
  // allocator in the process runs short. No stream is made to wait for another to get memory.
  std::uint64_t keep_all = UINT64_MAX;
  int never = 0;
  Status status =
      table.pool_set_attribute(native_, driver::PoolAttribute::release_threshold, &keep_all);
  if (status == Status::success) {
    status =
        table.pool_set_attribute(native_, driver::PoolAttribute::internal_dependencies, &never);
  }
  if (status != Status::success) table.pool_destroy(native_);
  connection.check(status, "set up a memory pool");
}

Pool::~Pool() {
  connection_.quietly([&] {
    if (native_ == nullptr) return;
    connection_.table.stream_synchronize(ready_.native());
    connection_.table.stream_synchronize(reclaim_.native());
    connection_.check(connection_.table.pool_destroy(native_), "destroy a memory pool");
  });
}

Status Pool::allocate(driver::Address& address, std::size_t bytes, const Queue* queue) {
  const driver::Table& table = connection_.table;
  if (native_ == nullptr) return table.allocate(&address, bytes);
  Status status =
      table.allocate_async(&address, bytes, native_, (queue ? *queue : ready_).native());
  if (status != Status::success || queue != nullptr) return status;
  status = table.stream_synchronize(ready_.native());
  if (status != Status::success) table.free_async(address, ready_.native());
  return status;
}

void Pool::release(driver::Address address, std::vector<SharedQueue> users) {
  const driver::Table& table = connection_.table;
  if (native_ == nullptr) {
    for (const SharedQueue& user : users) user->synchronize();
    return connection_.check(table.free(address), "free memory");
  }
  // All that is freed on `reclaim_` waits in one line, so it is kept for when there is no other
  // way.
  if (users.size() > 1) {
    std::erase_if(users, [&](const SharedQueue& user) {
      return user->observe(table.stream_query) == Status::success;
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
  connection_.check(
      last->observe([&](driver::Stream stream) { return table.free_async(address, stream); }),
      "free memory");
}

bool Pool::is_settled() const {
  return std::ranges::all_of(streams_.all(), &Queue::is_idle) && reclaim_.is_idle();
}

void Pool::trim() {
  if (native_ == nullptr) return;
  // The pool counts memory as unused only once the host has seen its stream get past the free.
  ready_.wait();
  if (reclaim_.is_idle()) reclaim_.wait();
  connection_.check(connection_.table.pool_trim(native_, 0), "trim a memory pool");
}

std::size_t Pool::free_bytes() {
  trim();
  std::size_t free = 0, total = 0;
  connection_.check(connection_.table.memory_info(&free, &total), "measure the free memory");
  return free;
}

}  // namespace cukiln::runtime
