#include "runtime/memory/reclaim.hpp"

#include <chrono>
#include <thread>

namespace cukiln::runtime {
namespace {

/// Returns `context`'s unused memory to the driver. The result is false if releases are pending.
bool reclaim(Context& context) {
  context.deferred_releases.collect();
  const bool is_settled = context.deferred_releases.is_empty() && context.pool.is_settled();
  context.pool.trim();
  return is_settled;
}

}  // namespace

CUresult allocate_or_reclaim(Context& context, const std::function<CUresult()>& allocate) {
  using namespace std::chrono_literals;
  CUresult status = allocate();
  if (status != CUDA_ERROR_OUT_OF_MEMORY) return status;

  std::vector<std::shared_ptr<Context>> others = shared_contexts();
  std::erase_if(others, [&](const std::shared_ptr<Context>& other) {
    return other.get() == &context || !other->shares_driver(context) ||
           other->device() != context.device();
  });
  // Pending frees wait for their streams, whose kernels may wait for this thread: hence a deadline.
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  while (true) {
    bool is_settled = true;
    // Errors from other Devices are logged, not thrown.
    for (const auto& other : others) other->quietly([&] { is_settled &= reclaim(*other); });
    is_settled &= reclaim(context);
    status = allocate();
    if (status != CUDA_ERROR_OUT_OF_MEMORY || is_settled ||
        std::chrono::steady_clock::now() > deadline) {
      return status;
    }
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace cukiln::runtime
