// Runs copies, and decides when the host waits for one, by the rules of CUDA's manual.

#include <vector>

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/memory/areas.hpp"
#include "cpu/api/streams/capture.hpp"
#include "cpu/api/work.hpp"

namespace cukiln::cpu {
namespace {

/// Uploads from pageable memory to a busy stream are staged up to this size; larger ones block.
constexpr std::size_t max_staged_bytes = 64 << 20;

std::size_t bytes_in(const Area& area) { return area.row_bytes * area.rows * area.slices; }

TaskPointer valid_task(TaskPointer task) {
  require(task != nullptr);  // Another thread may have freed the memory since it was checked.
  return task;
}

/// The copy, from a snapshot of its pageable source.
TaskPointer staged_copy(const std::shared_ptr<Context>& context, const PreparedCopy& copy) {
  Area from = copy.from;
  const auto staged = std::make_shared<std::vector<std::byte>>();
  staged->reserve(bytes_in(from));
  for (std::size_t n = 0; n < from.rows * from.slices; ++n) {
    const auto* row = reinterpret_cast<const std::byte*>(from.row_address(n));
    staged->insert(staged->end(), row, row + from.row_bytes);
  }
  from.begin = address_of(staged->data());
  from.pitch = from.row_bytes;
  from.slice_pitch = from.rows * from.row_bytes;
  return valid_task(copy_task(context, copy.to, from, staged));
}

/// An upload may return once a GPU has staged its source, so that wait orders nothing.
void await_copy(const BoundStream& bound, const PreparedCopy& copy) {
  copy.from.is_pageable && !is_on_host(copy.to) ? copy.task->wait_unseen() : copy.task->wait();
  require_success(bound.context->status());
}

/// The contexts other than `own` whose device memory the copy uses.
std::vector<std::shared_ptr<Context>> peers_of(const PreparedCopy& copy, const Context& own) {
  std::vector<std::shared_ptr<Context>> peers;
  for (const Area& area : {copy.to, copy.from}) {
    const FoundAllocation memory(area.begin);
    if (!memory || memory->is_on_host() || memory->owner == &own) continue;
    if (std::shared_ptr<Context> peer = memory->context.lock()) peers.push_back(std::move(peer));
  }
  return peers;
}

}  // namespace

PreparedCopy prepare_copy(std::shared_ptr<Context> context, const CUDA_MEMCPY3D& copy) {
  if (copy.WidthInBytes == 0 || copy.Height == 0 || copy.Depth == 0)
    return {std::make_shared<Task>()};
  require(copy.srcLOD == 0 && copy.dstLOD == 0);
  const CUextent3D extent{copy.WidthInBytes, copy.Height, copy.Depth};
  const Area to = area_of(driver::destination_of(copy), extent, "destination");
  const Area from = area_of(driver::source_of(copy), extent, "source");
  return {valid_task(copy_task(std::move(context), to, from)), to, from};
}

void cuMemcpy3DAsync(const CUDA_MEMCPY3D* description, CUstream stream) {
  const BoundStream bound = BoundStream::of(stream);
  const PreparedCopy copy = prepare_copy(bound.context, out(description));
  if (bytes_in(copy.to) == 0) return;
  if (is_capturing(bound)) return capture(bound, *description);
  // The caller may reuse pageable memory as soon as the call returns.
  if (!copy.to.is_pageable && !copy.from.is_pageable) return bound.add(copy.task);
  if (!is_on_host(copy.to) && bytes_in(copy.from) <= max_staged_bytes && !bound.is_idle())
    return bound.add(staged_copy(bound.context, copy));
  bound.add(copy.task);
  await_copy(bound, copy);
}

void cuMemcpy3D(const CUDA_MEMCPY3D* description) {
  const BoundStream bound = BoundStream::of(nullptr);
  const PreparedCopy copy = prepare_copy(bound.context, out(description));
  if (bytes_in(copy.to) == 0) return;
  require_no_capture_of(bound);
  if (copy.from.is_pageable) bound.context->end_of(bound.stream.get())->wait();
  // The copy also takes its turn in the null stream of each other device that it uses.
  const std::vector<std::shared_ptr<Context>> peers = peers_of(copy, *bound.context);
  for (const std::shared_ptr<Context>& peer : peers) copy.task->follow(peer->end_of(nullptr));
  bound.add(copy.task);
  for (const std::shared_ptr<Context>& peer : peers) {
    const auto turn = std::make_shared<Task>();
    turn->follow(copy.task);
    peer->enqueue(nullptr, turn);
  }
  if (is_on_host(copy.to) || is_on_host(copy.from)) await_copy(bound, copy);
}

}  // namespace cukiln::cpu
