#include "runtime/memory/staging.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <thread>

#include "runtime/memory/host_memory.hpp"
#include "support/process.hpp"

namespace cukiln::runtime {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{2} << 20;
constexpr std::size_t smallest_staged = std::size_t{16} << 20;
constexpr std::size_t bytes_worth_a_thread = std::size_t{4} << 20;
constexpr std::size_t most_staging_threads = 8;

}  // namespace

Staging::Staging(const Connection& connection)
    : connection_(connection),
      is_useful_(
          !connection.has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES)) {}

Staging::~Staging() {
  for (const Chunk& chunk : chunks_)
    connection_.quietly([&] { connection_.cuMemFreeHost(chunk.memory); });
}

std::size_t Staging::reserve(std::size_t threads) {
  chunks_.reserve(2 * most_staging_threads);
  while (chunks_.size() < 2 * threads) {
    Chunk chunk{std::make_unique<NativeEvent>(connection_)};
    if (connection_.table.cuMemHostAlloc(&chunk.memory, chunk_bytes, 0) != CUDA_SUCCESS) break;
    chunks_.push_back(std::move(chunk));
  }
  return std::min(threads, chunks_.size() / 2);
}

// Double buffering: the thread copies one chunk while the other is being transferred.
void Staging::take_part(Transfer& transfer, std::span<const Chunk> chunks) const {
  const auto& [direction, device, host, bytes, stream, next] = transfer;
  const Connection::Current current(connection_);
  std::array<std::size_t, 2> offsets{bytes, bytes};
  for (std::size_t turn = 0; turn < 2 || offsets[0] < bytes || offsets[1] < bytes; ++turn) {
    const Chunk& chunk = chunks[turn % 2];
    std::size_t& offset = offsets[turn % 2];
    if (offset < bytes) connection_.cuEventSynchronize(chunk.copied->native());
    if (offset < bytes && direction == Direction::to_host) {
      std::memcpy(host + offset, chunk.memory, std::min(chunk_bytes, bytes - offset));
    }
    offset = transfer.next.fetch_add(chunk_bytes);
    if (offset >= bytes) continue;
    const std::size_t size = std::min(chunk_bytes, bytes - offset);
    if (direction == Direction::to_device) {
      std::memcpy(chunk.memory, host + offset, size);
      connection_.cuMemcpyHtoDAsync(device + offset, chunk.memory, size, stream);
    } else {
      connection_.cuMemcpyDtoHAsync(chunk.memory, device + offset, size, stream);
    }
    connection_.cuEventRecord(chunk.copied->native(), stream);
  }
}

bool Staging::try_copy(Direction direction, CUdeviceptr device, void* host, std::size_t bytes,
                       const Queue& queue) {
  if (bytes < smallest_staged || !is_useful_ || is_pinned_or_managed(connection_.table, host))
    return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const std::size_t threads =
      reserve(std::min({bytes / bytes_worth_a_thread, usable_cores(), most_staging_threads}));
  if (threads == 0) return false;

  queue.wait();  // Wait for earlier work here, rather than in every thread.
  Transfer transfer{direction, device, static_cast<char*>(host), bytes, queue.native()};
  std::vector<std::exception_ptr> failures(threads);
  const auto work = [&](std::size_t i) {
    try {
      take_part(transfer, std::span(chunks_).subspan(2 * i, 2));
    } catch (...) {
      failures[i] = std::current_exception();
      transfer.next = bytes;
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(work, i);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    work(0);
  }
  for (const std::exception_ptr& failure : failures) {
    if (!failure) continue;
    connection_.table.cuStreamSynchronize(transfer.stream);  // A copy may still be using a chunk.
    std::rethrow_exception(failure);
  }
  return true;
}

}  // namespace cukiln::runtime
