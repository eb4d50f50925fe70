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

/// One copy, whose pieces the threads take in turn.
class Staging::Transfer {
 public:
  Transfer(const Connection& connection, Direction direction, CUdeviceptr device, void* host,
           std::size_t bytes, CUstream stream)
      : connection_(connection),
        table_(connection.table),
        direction_(direction),
        device_(device),
        host_(static_cast<char*>(host)),
        bytes_(bytes),
        stream_(stream) {}

  /// Double buffering: the thread copies one chunk while the other is being transferred.
  void work(std::span<const Chunk, 2> chunks) noexcept {
    CUcontext context = connection_.native();
    if (!note(table_.cuCtxPushCurrent(context))) return;
    std::array<std::size_t, 2> offsets{bytes_, bytes_};
    for (std::size_t turn = 0; turn < 2 || offsets[0] < bytes_ || offsets[1] < bytes_; ++turn) {
      std::size_t& offset = offsets[turn % 2];
      if (offset < bytes_) finish(chunks[turn % 2], offset);
      offset = next_.fetch_add(chunk_bytes);
      if (offset < bytes_ && (status != CUDA_SUCCESS || !start(chunks[turn % 2], offset)))
        offset = bytes_;
    }
    table_.cuCtxPopCurrent(&context);
  }

  std::atomic<CUresult> status = CUDA_SUCCESS;

 private:
  bool note(CUresult result) {
    if (result != CUDA_SUCCESS) status = result;
    return result == CUDA_SUCCESS;
  }

  std::size_t size_at(std::size_t offset) const { return std::min(chunk_bytes, bytes_ - offset); }

  bool start(const Chunk& chunk, std::size_t offset) {
    const std::size_t size = size_at(offset);
    if (direction_ == Direction::to_device) std::memcpy(chunk.memory, host_ + offset, size);
    return note(direction_ == Direction::to_device
                    ? table_.cuMemcpyHtoDAsync(device_ + offset, chunk.memory, size, stream_)
                    : table_.cuMemcpyDtoHAsync(chunk.memory, device_ + offset, size, stream_)) &&
           note(table_.cuEventRecord(chunk.copied, stream_));
  }

  void finish(const Chunk& chunk, std::size_t offset) {
    if (note(table_.cuEventSynchronize(chunk.copied)) && direction_ == Direction::to_host) {
      std::memcpy(host_ + offset, chunk.memory, size_at(offset));
    }
  }

  const Connection& connection_;
  const driver::Table& table_;
  Direction direction_;
  CUdeviceptr device_;
  char* host_;
  std::size_t bytes_;
  CUstream stream_;
  std::atomic<std::size_t> next_ = 0;
};

Staging::Staging(const Connection& connection)
    : connection_(connection),
      is_useful_(
          !connection.has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES)) {}

Staging::~Staging() {
  connection_.quietly([&] {
    for (const Chunk& chunk : chunks_) {
      connection_.table.cuEventDestroy(chunk.copied);
      connection_.table.cuMemFreeHost(chunk.memory);
    }
  });
}

std::size_t Staging::reserve(std::size_t threads) {
  const driver::Table& table = connection_.table;
  chunks_.reserve(2 * most_staging_threads);
  for (Chunk chunk; chunks_.size() < 2 * threads; chunks_.push_back(chunk)) {
    if (table.cuEventCreate(&chunk.copied, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) break;
    if (table.cuMemHostAlloc(&chunk.memory, chunk_bytes, 0) == CUDA_SUCCESS) continue;
    table.cuEventDestroy(chunk.copied);
    break;
  }
  return std::min(threads, chunks_.size() / 2);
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
  Transfer transfer(connection_, direction, device, host, bytes, queue.native());
  const auto work = [&](std::size_t i) {
    transfer.work(std::span(chunks_).subspan(2 * i).first<2>());
  };
  {
    std::vector<std::jthread> helpers;
    try {
      for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(work, i);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    work(0);
  }
  // After a failure, a copy whose event was not recorded may still be using a chunk.
  if (transfer.status != CUDA_SUCCESS) connection_.table.cuStreamSynchronize(queue.native());
  connection_.check(transfer.status, direction == Direction::to_device ? "upload" : "download");
  return true;
}

}  // namespace cukiln::runtime
