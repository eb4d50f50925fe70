#include "cpu/memory/pool.hpp"

#include <algorithm>
#include <new>

namespace cukiln::cpu {
namespace {

/// A GPU's pool reserves memory in steps of this size.
constexpr std::uint64_t pool_step = 32 << 20;

}  // namespace

Pool::Pool(const CUmemPoolProps& its_properties) : properties(its_properties) {
  if (is_on_device()) set_access(properties.location.id, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
}

void Pool::set_access(CUdevice device, CUmemAccess_flags flags) {
  const std::lock_guard lock(mutex_);
  Rights rights = rights_;
  rights.set(device, flags);
  rights_ = rights;
}

Pool::Usage Pool::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Pool::trim(std::size_t kept_bytes) {
  const std::lock_guard lock(mutex_);
  const std::uint64_t kept = std::min<std::uint64_t>(kept_bytes, usage_.reserved);
  usage_.reserved = round_up(std::max(kept, usage_.used), pool_step);
}

void Pool::reset_used_high() {
  const std::lock_guard lock(mutex_);
  usage_.used_high = usage_.used;
}

void Pool::reset_reserved_high() {
  const std::lock_guard lock(mutex_);
  usage_.reserved_high = usage_.reserved;
}

void Pool::take(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const std::uint64_t limit = std::min(properties.maxSize, total_memory());
  if (limit != 0 && usage_.used + bytes > round_up(limit, pool_step)) throw std::bad_alloc();
  usage_.used += bytes;
  usage_.used_high = std::max(usage_.used_high, usage_.used);
  usage_.reserved = std::max(usage_.reserved, round_up(usage_.used, pool_step));
  usage_.reserved_high = std::max(usage_.reserved_high, usage_.reserved);
}

void Pool::give_back(std::size_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    usage_.used -= bytes;
  }
  trim(release_threshold);
}

Charge::Charge(std::size_t bytes, std::shared_ptr<Pool> pool)
    : bytes_(bytes), pool_(std::move(pool)) {
  if (bytes > total_memory() || total_ + bytes > total_memory()) throw std::bad_alloc();
  if (pool_) pool_->take(bytes);
  total_ += bytes;
}

Charge::~Charge() {
  total_ -= bytes_;
  if (pool_) pool_->give_back(bytes_);
}

}  // namespace cukiln::cpu
