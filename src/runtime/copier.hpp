#pragma once

#include <cukiln/detail/memory.hpp>

#include "runtime/context.hpp"

namespace cukiln::runtime {

/// Puts copies and fills on a queue, or into its recording. When a call returns, the queue has no
/// more use for host memory, unless that is a HostBuffer of this context. It needs the context to
/// be current.
class Copier {
 public:
  Copier(Context& context, const Queue& queue) : context_(context), queue_(queue) {}

  void to_device(driver::Address to, const void* from, std::size_t bytes) const;
  void to_host(void* to, driver::Address from, std::size_t bytes) const;
  void on_device(driver::Address to, driver::Address from, std::size_t bytes) const;
  /// From any context of this driver to any.
  void between(const detail::Memory& to, const detail::Memory& from) const;

  void rows_to_device(driver::Address to, const void* from, const detail::Rows& rows) const;
  void rows_to_host(void* to, driver::Address from, const detail::Rows& rows) const;

  /// `count` times the first `size` bytes of `value`: 1, 2 or 4.
  void fill(driver::Address to, unsigned value, unsigned size, std::size_t count) const;

 private:
  /// Whether `host` is in a HostBuffer of this context, which then counts as used on the queue.
  bool note_host_buffer(const void* host) const;
  /// Likewise it notes the use, but says whether `host` is any other pinned or managed memory.
  bool is_others_pinned(const void* host) const;
  /// Whether the driver gave `status` since the bytes are not all within one pinned range.
  bool is_split(Status status, const char* host, std::size_t bytes) const;
  // `copy(host)` queues the copy with that address, or another that stands for it.
  template <class Copy>
  void upload(const void* from, std::size_t bytes, Copy copy) const;
  template <class Copy>
  void download(void* to, std::size_t bytes, Copy copy) const;

  /// The address for a graph to read: that of this context's HostBuffer, else that of a copy made
  /// now.
  driver::Address lasting_source(const void* from, std::size_t bytes) const;
  /// Throws ArgumentError unless it is in this context's HostBuffer.
  driver::Address lasting_destination(void* to) const;
  void record_copy(driver::Address to, driver::Address from, std::size_t bytes) const;
  Status copy_rows(driver::Address to, std::size_t to_pitch, driver::Address from,
                   std::size_t from_pitch, const detail::Rows& rows) const;

  Context& context_;
  const Queue& queue_;
};

}  // namespace cukiln::runtime
