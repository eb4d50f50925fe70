#include "runtime/memory/reclaim.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace cukiln::runtime {
namespace {

/// Hands the driver what `context` has done with. Returns whether that was all that it has dropped.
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
  // What was dropped may be waiting for its streams, but a kernel there may be waiting for us.
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  while (true) {
    bool is_settled = true;
    // Another Device's trouble is not this call's to throw.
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
