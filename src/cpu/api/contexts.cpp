// Contexts: each device's primary one, private ones, and each thread's stack of them.

#include <array>
#include <mutex>

#include "cpu/api/streams/capture.hpp"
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
};

Primary& primary_of(CUdevice device) {
  static const Immortal<std::array<Primary, image::cpu_ordinals>> contexts;
  require_device(device);
  return (*contexts)[device];
}

void end_context(CUcontext handle) {
  const std::shared_ptr<Context> context = take_object<Context>(handle, CUDA_ERROR_INVALID_CONTEXT);
  abandon_captures_in(*context);
  context->shut_down();
  handles::remove_all_of(context.get());
}

std::atomic<std::size_t>& limit_of(Context& context, CUlimit limit) {
  std::atomic<std::size_t>* value = context.limits.find(limit);
  require(value != nullptr, CUDA_ERROR_UNSUPPORTED_LIMIT);
  return *value;
}

}  // namespace

void cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  Primary& primary = primary_of(device);
  require(handle != nullptr);
  const std::lock_guard lock(primary.mutex);
  if (primary.users == 0) give_handle(&primary.handle, std::make_shared<Context>(device), nullptr);
  ++primary.users;
  *handle = primary.handle;
}

void cuDevicePrimaryCtxRelease(CUdevice device) {
  Primary& primary = primary_of(device);
  const std::lock_guard lock(primary.mutex);
  require(primary.users > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (--primary.users == 0) end_context(std::exchange(primary.handle, nullptr));
}

void cuCtxPushCurrent(CUcontext handle) {
  object_of<Context>(handle, CUDA_ERROR_INVALID_CONTEXT);
  require(context_stack.depth < context_stack.handles.size(), CUDA_ERROR_OUT_OF_MEMORY);
  context_stack.handles[context_stack.depth++] = handle;
}

void cuCtxPopCurrent(CUcontext* handle) {
  require(context_stack.depth > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (handle) *handle = context_stack.top();
  --context_stack.depth;
}

void cuCtxCreate(CUcontext* handle, unsigned, CUdevice device) {
  require_device(device);
  require(context_stack.depth < context_stack.handles.size(), CUDA_ERROR_OUT_OF_MEMORY);
  give_handle(handle, std::make_shared<Context>(device), nullptr);
  cuCtxPushCurrent(*handle);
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

void cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
  require(flags == 0);
  const std::shared_ptr<Context> context = healthy_context();
  const std::shared_ptr<Context> peer = object_of<Context>(handle, CUDA_ERROR_INVALID_CONTEXT);
  require(peer != context, CUDA_ERROR_INVALID_CONTEXT);
  int can = 0;
  cuDeviceCanAccessPeer(&can, context->device, peer->device);
  require(can != 0, CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
  require(context->add_peer(peer), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
}

void cuCtxGetLimit(std::size_t* value, CUlimit limit) {
  out(value) = limit_of(*healthy_context(), limit);
}

void cuCtxSetLimit(CUlimit limit, std::size_t value) {
  const std::shared_ptr<Context> context = healthy_context();
  if (limit == CU_LIMIT_STACK_SIZE) {
    require(value <= context->profile.max_stack_bytes);
    value = round_up(value, 16);
  }
  if (limit != CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT) {
    require(value <= total_memory(), CUDA_ERROR_OUT_OF_MEMORY);
  }
  limit_of(*context, limit) = value;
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

void set_checks(unsigned checks) {
  require((checks & ~(driver::check_races | driver::check_uninitialized)) == 0);
  healthy_context()->checks = checks;
}

void start_counting() { healthy_context()->is_counting = true; }

void take_counts(std::vector<LineCounts>* lines) { out(lines) = healthy_context()->tally->take(); }

const char* fault_report(const char** file, int* line) {
  const std::shared_ptr<Context> context = find_object<Context>(context_stack.top());
  const Fault* fault = context ? context->fault() : nullptr;
  if (!fault) return nullptr;
  if (file) *file = fault->file.empty() ? nullptr : fault->file.c_str();
  if (line) *line = fault->line;
  return fault->report.c_str();
}

}  // namespace cukiln::cpu
