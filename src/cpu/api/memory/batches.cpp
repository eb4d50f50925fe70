// Batches of copies and of prefetches. Their items run in order, which a GPU does not promise.

#include <algorithm>
#include <span>

#include "cpu/api/memory/arrays.hpp"
#include "cpu/api/streams/capture.hpp"
#include "driver/copies.hpp"

namespace cukiln::cpu {
namespace {

/// A batch needs a stream other than the legacy one, and cannot be captured.
BoundStream batch_stream(CUstream handle, std::size_t count) {
  BoundStream bound = BoundStream::of(handle);
  require(bound.stream != nullptr && count > 0);
  require_no_capture_of(bound);
  return bound;
}

/// Settings, each of which applies from the item at its start to the next one's.
template <class T>
class Runs {
 public:
  Runs(const T* settings, const std::size_t* starts, std::size_t runs, std::size_t items)
      : settings_(settings), starts_(starts, starts ? runs : 0) {
    require(settings != nullptr && !starts_.empty() && starts_.front() == 0 &&
            starts_.back() < items &&
            std::ranges::adjacent_find(starts_, std::greater_equal()) == starts_.end());
  }

  const T& of(std::size_t item) const {
    return settings_[std::ranges::upper_bound(starts_, item) - starts_.begin() - 1];
  }

 private:
  const T* settings_;
  std::span<const std::size_t> starts_;
};

struct BatchedCopy {
  CUDA_MEMCPY3D copy;
  CUmemcpySrcAccessOrder order;
};

void run_batch(CUstream stream, std::size_t count, std::size_t* failed, auto describe) {
  if (failed) *failed = SIZE_MAX;
  const BoundStream bound = batch_stream(stream, count);
  bool waits = false;
  for (std::size_t i = 0; i < count; ++i) {
    if (failed) *failed = i;
    const auto [copy, order] = describe(i);
    require(order >= CU_MEMCPY_SRC_ACCESS_ORDER_STREAM && order <= CU_MEMCPY_SRC_ACCESS_ORDER_ANY);
    cuMemcpy3DAsync(&copy, stream);
    waits |= order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
  }
  if (failed) *failed = SIZE_MAX;
  if (waits) bound.context->end_of(bound.stream.get())->wait_unseen();
}

/// A batch counts in the elements of its array, and else in bytes.
std::size_t element_bytes(const CUDA_MEMCPY3D_BATCH_OP& operation) {
  for (const CUmemcpy3DOperand* operand : {&operation.src, &operation.dst}) {
    if (operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY)
      return object_of<Array>(operand->op.array.array)->texels.format.bytes();
  }
  return 1;
}

driver::CopyEnd end_of(const CUmemcpy3DOperand& operand, std::size_t element) {
  if (operand.type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
    const auto [x, y, z] = operand.op.array.offset;
    return driver::CopyEnd::in_array(operand.op.array.array, {x * element, y, z});
  }
  require(operand.type == CU_MEMCPY_OPERAND_TYPE_POINTER);
  const CUpointerOperand& rows = operand.op.ptr;
  return {CU_MEMORYTYPE_UNIFIED, rows.ptr, rows.rowLength * element, rows.layerHeight};
}

}  // namespace

void cuMemcpyBatchAsync(Address* to, Address* from, std::size_t* sizes, std::size_t count,
                        CUmemcpyAttributes* attributes, std::size_t* starts, std::size_t runs,
                        std::size_t* failed, CUstream stream) {
  require(to != nullptr && from != nullptr && sizes != nullptr);
  const Runs settings(attributes, starts, runs, count);
  run_batch(stream, count, failed, [&](std::size_t i) {
    return BatchedCopy{driver::linear_copy(to[i], from[i], sizes[i]),
                       settings.of(i).srcAccessOrder};
  });
}

void cuMemcpyBatchAsync_v2(Address* to, Address* from, std::size_t* sizes, std::size_t count,
                           CUmemcpyAttributes* attributes, std::size_t* starts, std::size_t runs,
                           CUstream stream) {
  cuMemcpyBatchAsync(to, from, sizes, count, attributes, starts, runs, nullptr, stream);
}

void cuMemcpy3DBatchAsync(std::size_t count, CUDA_MEMCPY3D_BATCH_OP* operations,
                          std::size_t* failed, unsigned long long flags, CUstream stream) {
  require(operations != nullptr && flags == 0);
  run_batch(stream, count, failed, [&](std::size_t i) {
    const CUDA_MEMCPY3D_BATCH_OP& operation = operations[i];
    const std::size_t element = element_bytes(operation);
    const auto [width, height, depth] = operation.extent;
    return BatchedCopy{
        driver::describe_copy(end_of(operation.dst, element), end_of(operation.src, element),
                              {width * element, height, depth}),
        operation.srcAccessOrder};
  });
}

void cuMemcpy3DBatchAsync_v2(std::size_t count, CUDA_MEMCPY3D_BATCH_OP* operations,
                             unsigned long long flags, CUstream stream) {
  cuMemcpy3DBatchAsync(count, operations, nullptr, flags, stream);
}

void cuMemPrefetchBatchAsync(Address* addresses, std::size_t* sizes, std::size_t count,
                             CUmemLocation* locations, std::size_t* starts, std::size_t runs,
                             unsigned long long flags, CUstream stream) {
  batch_stream(stream, count);
  require(addresses != nullptr && sizes != nullptr && flags == 0);
  const Runs places(locations, starts, runs, count);
  for (std::size_t i = 0; i < count; ++i)
    cuMemPrefetchAsync_v2(addresses[i], sizes[i], places.of(i), 0, stream);
}

}  // namespace cukiln::cpu
