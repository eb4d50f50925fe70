#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "runtime/stream/registry.hpp"

namespace cukiln::runtime {

/// Speeds up large copies of pageable memory. The driver stages them through pinned memory on one
/// thread, at a tenth of the bus's speed; this uses several threads, each with two pinned chunks.
class Staging {
 public:
  explicit Staging(const Connection& connection);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  enum class Direction { to_device, to_host };

  /// Copies in stream order on `queue`, and waits. Returns false without copying if the driver
  /// would be as fast, or another thread is using the chunks. The context must be current.
  bool try_copy(Direction direction, CUdeviceptr device, void* host, std::size_t bytes,
                const Queue& queue);

 private:
  struct Chunk {
    std::unique_ptr<NativeEvent> copied;
    void* memory = nullptr;
  };
  /// One copy, whose pieces the threads take in turn.
  struct Transfer {
    Direction direction;
    CUdeviceptr device;
    char* host;
    std::size_t bytes;
    CUstream stream;
    std::atomic<std::size_t> next = 0;
  };

  void take_part(Transfer& transfer, std::span<const Chunk> chunks) const;
  /// Allocates chunks for up to `threads` threads. Returns how many threads have chunks.
  std::size_t reserve(std::size_t threads);

  const Connection& connection_;
  const bool is_useful_;
  std::mutex mutex_;
  std::vector<Chunk> chunks_;
};

}  // namespace cukiln::runtime
