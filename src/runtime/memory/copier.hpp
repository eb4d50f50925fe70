#pragma once

#include <cukiln/detail/memory.hpp>

#include "runtime/device/context.hpp"

namespace cukiln::runtime {

/// Puts copies and fills on a queue, or into a graph's capture. When a call returns, the queue has
/// no more use for host memory, unless that is a HostBuffer of this context. It needs the context
/// to be current.
class Copier {
 public:
  Copier(Context& context, const Queue& queue) : context_(context), queue_(queue) {}

  void to_device(CUdeviceptr to, const void* from, std::size_t bytes) const;
  void to_host(void* to, CUdeviceptr from, std::size_t bytes) const;
  void on_device(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) const;
  /// From any context of this driver to any.
  void between(const detail::Memory& to, const detail::Memory& from) const;

  void rows_to_device(CUdeviceptr to, const void* from, const detail::Rows& rows) const;
  void rows_to_host(void* to, CUdeviceptr from, const detail::Rows& rows) const;

  /// `count` times the first `size` bytes of `value`: 1, 2 or 4.
  void fill(CUdeviceptr to, unsigned value, unsigned size, std::size_t count) const;

 private:
  /// Whether `host` is in a HostBuffer of this context, which then counts as used on the queue.
  bool note_host_buffer(const void* host) const;
  /// Likewise it notes the use, but says whether `host` is any other pinned or managed memory.
  bool is_others_pinned(const void* host) const;
  /// Whether the driver gave `status` since the bytes are not all within one pinned range.
  bool is_split(CUresult status, const char* host, std::size_t bytes) const;
  // `copy(host)` queues the copy with that address, or another that stands for it.
  template <class Copy>
  void upload(const void* from, std::size_t bytes, Copy copy) const;
  template <class Copy>
  void download(void* to, std::size_t bytes, Copy copy) const;

  /// The address for a graph to read: that of this context's HostBuffer, else that of a copy made
  /// now.
  CUdeviceptr lasting_source(const void* from, std::size_t bytes) const;
  /// Throws ArgumentError unless it is in this context's HostBuffer.
  CUdeviceptr lasting_destination(void* to) const;
  void record_copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) const;
  CUresult copy_rows(CUdeviceptr to, std::size_t to_pitch, CUdeviceptr from, std::size_t from_pitch,
                     const detail::Rows& rows) const;

  Context& context_;
  const Queue& queue_;
};

}  // namespace cukiln::runtime
