// What a context is asked or told: its identity, peers, limits, preferences and checks.

#include "cpu/api/handles.hpp"

namespace cukiln::cpu {
namespace {

std::atomic<std::size_t>& limit_of(Context& context, CUlimit limit) {
  std::atomic<std::size_t>* value = context.limits.find(limit);
  constexpr unsigned last_limit = 9;  // In CUDA 13.0.
  require(limit <= last_limit);
  const bool is_gone = limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH && context.profile.capability >= 90;
  require(value != nullptr && !is_gone, CUDA_ERROR_UNSUPPORTED_LIMIT);
  return *value;
}

std::shared_ptr<Context> given_or_current(CUcontext handle) {
  return handle ? object_of<Context>(handle, CUDA_ERROR_INVALID_CONTEXT) : current_context();
}

}  // namespace

void cuCtxGetId(CUcontext handle, unsigned long long* id) {
  out(id) = reinterpret_cast<std::uintptr_t>(given_or_current(handle)->handle);
}

void cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
  given_or_current(handle);
  out(version) = 3020;  // When addresses grew to 64 bits.
}

void cuCtxGetFlags(unsigned* flags) { out(flags) = current_context()->flags; }

void cuCtxGetCacheConfig(CUfunc_cache* preference) {
  out(preference) = healthy_context()->cache_preference;
}

void cuCtxSetCacheConfig(CUfunc_cache preference) {
  require(preference <= CU_FUNC_CACHE_PREFER_EQUAL);
  healthy_context()->cache_preference = preference;
}

// No GPU since Kepler has banks of another size.
void cuCtxGetSharedMemConfig(CUsharedconfig* banks) {
  healthy_context();
  out(banks) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
}

void cuCtxSetSharedMemConfig(CUsharedconfig banks) {
  healthy_context();
  require(banks <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

// The host's caches keep nothing on request.
void cuCtxResetPersistingL2Cache() { healthy_context(); }

void cuCtxDisablePeerAccess(CUcontext handle) {
  const std::shared_ptr<Context> peer = object_of<Context>(handle, CUDA_ERROR_INVALID_CONTEXT);
  require(healthy_context()->remove_peer(peer.get()), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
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
  if (limit == CU_LIMIT_MAX_L2_FETCH_GRANULARITY) require(value <= 128);
  if (limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH) require(value <= 24);
  if (limit != CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT) {
    require(value <= total_memory(), CUDA_ERROR_OUT_OF_MEMORY);
  }
  limit_of(*context, limit) = value;
}

void set_checks(unsigned checks) {
  require((checks & ~(driver::check_races | driver::check_uninitialized)) == 0);
  healthy_context()->checks = checks;
}

void start_counting() { healthy_context()->is_counting = true; }

void take_counts(std::vector<LineCounts>* lines) { out(lines) = healthy_context()->tally->take(); }

}  // namespace cukiln::cpu
