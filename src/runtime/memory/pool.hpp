#pragma once

#include "runtime/stream/registry.hpp"

namespace cukiln::runtime {

/// A context's device memory, from a stream-ordered pool where the device has one. Its calls need
/// the context to be current.
class Pool {
 public:
  Pool(const Connection& connection, const StreamRegistry& streams);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Memory that `queue` may use, or with none any stream.
  CUresult allocate(CUdeviceptr& address, std::size_t bytes, const Queue* queue);

  /// Frees the memory after the work now queued on `users` finishes. The host does not wait.
  void release(CUdeviceptr address, std::vector<SharedQueue> users);

  /// Whether no release can be waiting for a stream.
  bool is_settled() const;
  /// Hands what the pool holds unused back to the driver.
  void trim();
  /// Trims the pool, then returns the device's free memory in bytes.
  std::size_t free_bytes();

 private:
  const Connection& connection_;
  const StreamRegistry& streams_;
  const Queue& ready_;   // Never has work, so what it allocates is ready at once.
  const Queue reclaim_;  // Follows the streams of a buffer that was used on several.
  CUmemoryPool native_ = nullptr;
};

}  // namespace cukiln::runtime
