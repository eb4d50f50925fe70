// Contexts: each device's primary one, private ones, and each thread's stack of them.

#include <array>
#include <bit>
#include <mutex>

#include "cpu/api/streams/capture.hpp"
#include "cpu/process.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

/// Trivially destructible, so it stays usable while statics are destroyed at exit.
struct ContextStack {
  std::array<CUcontext, 128> handles;
  std::size_t depth;

  CUcontext top() const { return depth > 0 ? handles[depth - 1] : nullptr; }
};

thread_local ContextStack context_stack{};

struct Primary {
  std::mutex mutex;
  CUcontext handle = nullptr;
  std::size_t users = 0;
  unsigned flags = 0;

  /// Null unless it is active.
  std::shared_ptr<Context> context() const { return find_object<Context>(handle); }
  void end() const {
    if (context()) end_context(handle);
  }
};

Primary& primary_of(CUdevice device) {
  static const Immortal<std::array<Primary, image::cpu_ordinals>> contexts;
  require_device(device);
  return (*contexts)[device];
}

void check_flags(unsigned flags) {
  constexpr unsigned all = 0xFF;
  require(flags <= all && std::popcount(flags & CU_CTX_SCHED_MASK) <= 1);
}

}  // namespace

std::shared_ptr<Context> create_context(CUdevice device, CUcontext handle) {
  auto context = std::make_shared<Context>(device);
  context->checks = process().checks;
  context->is_counting = process().is_counting;
  context->handle =
      static_cast<CUcontext>(handles::add(context, &handles::kind<Context>, nullptr, handle));
  return context;
}

void end_context(CUcontext handle) {
  const std::shared_ptr<Context> context = take_object<Context>(handle, CUDA_ERROR_INVALID_CONTEXT);
  abandon_captures_in(*context);
  process().before_end(*context);
  context->shut_down();
  handles::remove_all_of(context.get());
}

void cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  Primary& primary = primary_of(device);
  require(handle != nullptr);
  const std::lock_guard lock(primary.mutex);
  if (!primary.context()) {
    const std::shared_ptr<Context> context = create_context(device, primary.handle);
    context->flags = primary.flags;
    primary.handle = context->handle;
  }
  ++primary.users;
  *handle = primary.handle;
}

void cuDevicePrimaryCtxRelease(CUdevice device) {
  Primary& primary = primary_of(device);
  const std::lock_guard lock(primary.mutex);
  require(primary.users > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (--primary.users == 0) primary.end();
}

void cuDevicePrimaryCtxReset(CUdevice device) {
  Primary& primary = primary_of(device);
  const std::lock_guard lock(primary.mutex);
  primary.end();
  primary.flags = 0;
}

void cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  Primary& primary = primary_of(device);
  check_flags(flags);
  const std::lock_guard lock(primary.mutex);
  primary.flags = flags;
  if (const std::shared_ptr<Context> context = primary.context()) context->flags = flags;
}

void cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
  Primary& primary = primary_of(device);
  const std::lock_guard lock(primary.mutex);
  const std::shared_ptr<Context> context = primary.context();
  out(flags) = context ? context->flags.load() : primary.flags;
  out(is_active) = context != nullptr;
}

void cuCtxSetFlags(unsigned flags) {
  check_flags(flags);
  current_context()->flags = flags;
}

void cuCtxPushCurrent(CUcontext handle) {
  require(handle != nullptr);
  object_of<Context>(handle, CUDA_ERROR_INVALID_CONTEXT);
  require(context_stack.depth < context_stack.handles.size(), CUDA_ERROR_OUT_OF_MEMORY);
  context_stack.handles[context_stack.depth++] = handle;
}

void cuCtxPopCurrent(CUcontext* handle) {
  require(context_stack.depth > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (handle) *handle = context_stack.top();
  --context_stack.depth;
}

void cuCtxSetCurrent(CUcontext handle) {
  if (handle) object_of<Context>(handle, CUDA_ERROR_INVALID_CONTEXT);
  if (context_stack.depth > 0) cuCtxPopCurrent(nullptr);
  if (handle) cuCtxPushCurrent(handle);
}

void cuCtxCreate(CUcontext* handle, unsigned flags, CUdevice device) {
  require_device(device);
  check_flags(flags);
  require(handle != nullptr);
  require(context_stack.depth < context_stack.handles.size(), CUDA_ERROR_OUT_OF_MEMORY);
  const std::shared_ptr<Context> context = create_context(device);
  context->flags = flags;
  cuCtxPushCurrent(*handle = context->handle);
}

void cuCtxDestroy(CUcontext handle) {
  {
    Primary& primary = primary_of(object_of<Context>(handle, CUDA_ERROR_INVALID_CONTEXT)->device);
    const std::lock_guard lock(primary.mutex);
    require(handle != primary.handle, CUDA_ERROR_INVALID_CONTEXT);
  }
  end_context(handle);
  if (context_stack.top() == handle) cuCtxPopCurrent(nullptr);
}

void cuCtxGetCurrent(CUcontext* handle) { out(handle) = context_stack.top(); }

void cuCtxGetDevice(CUdevice* device) {
  const CUdevice current = current_context()->device;
  out(device) = current;
}

void cuCtxSynchronize() {
  const std::shared_ptr<Context> context = current_context();
  require_no_capture_in(*context);
  context->synchronize();
  require_success(context->status());
}

std::shared_ptr<Context> current_context() {
  const CUcontext handle = context_stack.top();
  return object_of<Context>(handle,
                            handle ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT);
}

std::shared_ptr<Context> healthy_context() {
  std::shared_ptr<Context> context = current_context();
  require_success(context->status());
  return context;
}

const char* fault_report(const char** file, int* line) {
  const std::shared_ptr<Context> context = find_object<Context>(context_stack.top());
  const Fault* fault = context ? context->fault() : nullptr;
  if (!fault) return nullptr;
  if (file) *file = fault->file.empty() ? nullptr : fault->file.c_str();
  if (line) *line = fault->line;
  return fault->report.c_str();
}

}  // namespace cukiln::cpu
