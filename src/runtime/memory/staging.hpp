#pragma once

#include <mutex>
#include <vector>

#include "runtime/stream/registry.hpp"

namespace cukiln::runtime {

/// Large copies of ordinary host memory. The driver moves that through pinned memory with one
/// thread, at a tenth of the bus's speed; here several threads do, each with two pinned chunks.
class Staging {
 public:
  explicit Staging(const Connection& connection);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  enum class Direction { to_device, to_host };

  /// Copies in the order of `queue`, and waits. Returns false, having done nothing, where the
  /// driver does as well, or while another thread has the chunks. It needs the context to be
  /// current.
  bool try_copy(Direction direction, CUdeviceptr device, void* host, std::size_t bytes,
                const Queue& queue);

 private:
  struct Chunk {
    void* memory = nullptr;
    CUevent copied = nullptr;
  };
  class Transfer;

  /// Gives how many threads there are chunks for.
  std::size_t reserve(std::size_t threads);

  const Connection& connection_;
  const bool is_useful_;
  std::mutex mutex_;
  std::vector<Chunk> chunks_;
};

}  // namespace cukiln::runtime
