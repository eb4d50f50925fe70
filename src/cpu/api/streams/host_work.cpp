#include "cpu/api/streams/host_work.hpp"

#include <algorithm>
#include <thread>

#include "cpu/api/streams/capture.hpp"
#include "cpu/api/work.hpp"
#include "cpu/memory/transfer.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

constexpr unsigned max_batch_size = 256;

thread_local bool is_calling_back = false;

TaskPointer callback_task(std::function<void()> call) {
  return blocking_task([call = std::move(call)](const Task& task) {
    task.show_to_host();
    is_calling_back = true;
    call();
    is_calling_back = false;
  });
}

/// For the race check, a wait that has ended follows all that came before any stream's write.
struct Written {
  std::mutex mutex;
  Precedence earlier;

  static Written& all() {
    static const Immortal<Written> written;
    return *written;
  }
};

using Operation = CUstreamMemOpWaitValueParams;

bool is_wait(const Operation& operation) {
  return operation.operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 ||
         operation.operation == CU_STREAM_MEM_OP_WAIT_VALUE_64;
}

/// Zero for a barrier or a flush, which have no operand.
std::size_t width_of(const Operation& operation) {
  switch (operation.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
    case CU_STREAM_MEM_OP_WRITE_VALUE_32: return 4;
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
    case CU_STREAM_MEM_OP_WRITE_VALUE_64: return 8;
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
    case CU_STREAM_MEM_OP_BARRIER: return 0;
  }
  throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

/// Returns false for a wait that must go on.
template <class Word>
bool try_on(const Operation& operation, std::byte* bytes) {
  const std::atomic_ref word(*reinterpret_cast<Word*>(bytes));
  const auto value = static_cast<Word>(operation.value64);
  if (!is_wait(operation)) {
    word.store(value);
    return true;
  }
  switch (operation.flags & ~CU_STREAM_WAIT_VALUE_FLUSH) {
    case CU_STREAM_WAIT_VALUE_GEQ: return static_cast<std::make_signed_t<Word>>(word - value) >= 0;
    case CU_STREAM_WAIT_VALUE_EQ: return word == value;
    case CU_STREAM_WAIT_VALUE_AND: return (word & value) != 0;
    default: return ~(word | value) != 0;
  }
}

bool try_operation(const Operation& operation, Context& context) {
  const std::size_t width = width_of(operation);
  if (width == 0 || context.is_stopped()) return true;
  const AddressSpace::Pin pin;
  const Allocation* memory = address_space().find(operation.address);
  if (!memory || !memory->holds(operation.address, width)) {
    context.poison({CUDA_ERROR_ILLEGAL_ADDRESS,
                    "use after free: a buffer was freed before a stream's wait or write ran"});
    return true;
  }
  const std::size_t offset = operation.address - memory->begin;
  if (memory->defined && !is_wait(operation)) memory->defined->define(offset, width);
  return width == 4 ? try_on<std::uint32_t>(operation, memory->bytes + offset)
                    : try_on<std::uint64_t>(operation, memory->bytes + offset);
}

void queue_operation(CUstream stream, const Operation& operation) {
  CUstreamBatchMemOpParams only{operation};
  cuStreamBatchMemOp(stream, 1, &only, 0);
}

}  // namespace

bool is_in_host_function() { return is_calling_back; }

TaskPointer prepare_call(std::shared_ptr<Context> context, const CUDA_HOST_NODE_PARAMS& call) {
  return callback_task([call, context = std::move(context)] {
    if (!context->is_stopped()) call.fn(call.userData);
  });
}

TaskPointer prepare_operations(std::shared_ptr<Context> context,
                               std::span<const CUstreamBatchMemOpParams> operations) {
  require(!operations.empty() && operations.size() <= max_batch_size);
  std::vector<Operation> batch;
  for (const CUstreamBatchMemOpParams& parameters : operations) {
    const Operation& operation = batch.emplace_back(parameters.waitValue);
    const std::size_t width = width_of(operation);
    if (width == 0) continue;
    require(operation.address % width == 0 && is_allocated(operation.address, width));
    require(is_wait(operation)
                ? (operation.flags & ~CU_STREAM_WAIT_VALUE_FLUSH) <= CU_STREAM_WAIT_VALUE_NOR
                : operation.flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER);
  }
  return blocking_task([batch = std::move(batch), context = std::move(context)](Task& task) {
    Written& written = Written::all();
    for (const Operation& operation : batch) {
      if (!is_wait(operation)) {
        const std::lock_guard lock(written.mutex);
        written.earlier.join(task.precedence());
      }
      while (!try_operation(operation, *context))
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      const std::lock_guard lock(written.mutex);
      if (is_wait(operation)) task.follow(written.earlier);
    }
  });
}

void cuLaunchHostFunc(CUstream handle, CUhostFn function, void* data) {
  require(function != nullptr);
  const BoundStream bound = BoundStream::of(handle);
  const CUDA_HOST_NODE_PARAMS call{function, data};
  if (is_capturing(bound)) return capture(bound, call);
  bound.add(prepare_call(bound.context, call));
}

void cuStreamAddCallback(CUstream handle, void (*function)(CUstream, CUresult, void*), void* data,
                         unsigned flags) {
  require(function != nullptr && flags == 0);
  const BoundStream bound = BoundStream::of(handle);
  require_no_capture_of(bound);
  bound.add(
      callback_task([=, context = bound.context] { function(handle, context->status(), data); }));
}

void cuStreamBatchMemOp(CUstream handle, unsigned count, CUstreamBatchMemOpParams* operations,
                        unsigned flags) {
  require(operations != nullptr && flags == 0);
  const BoundStream bound = BoundStream::of(handle);
  const TaskPointer task = prepare_operations(bound.context, {operations, count});
  if (!is_capturing(bound)) return bound.add(task);
  capture(bound, MemoryOperations{bound.context->handle, {operations, operations + count}});
}

void cuStreamWaitValue32(CUstream stream, Address address, std::uint32_t value, unsigned flags) {
  queue_operation(stream, {CU_STREAM_MEM_OP_WAIT_VALUE_32, address, value, flags});
}

void cuStreamWaitValue64(CUstream stream, Address address, std::uint64_t value, unsigned flags) {
  queue_operation(stream, {CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value, flags});
}

void cuStreamWriteValue32(CUstream stream, Address address, std::uint32_t value, unsigned flags) {
  queue_operation(stream, {CU_STREAM_MEM_OP_WRITE_VALUE_32, address, value, flags});
}

void cuStreamWriteValue64(CUstream stream, Address address, std::uint64_t value, unsigned flags) {
  queue_operation(stream, {CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value, flags});
}

}  // namespace cukiln::cpu
