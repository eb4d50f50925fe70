// Lists what a program has not freed.

#include "cpu/memory/address_space.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

/// Null for memory that the program does not free itself.
const char* leak_name(Allocation::Kind kind) {
  switch (kind) {
    case Allocation::Kind::buffer:
    case Allocation::Kind::graph: return "device memory";
    case Allocation::Kind::pinned: return "pinned host memory";
    case Allocation::Kind::managed: return "managed memory";
    case Allocation::Kind::array: return "a CUDA array";
    case Allocation::Kind::heap: return "device heap memory";
    default: return nullptr;
  }
}

}  // namespace

std::vector<std::string> AddressSpace::leaks(const Context* owner) {
  std::vector<std::string> found;
  const std::lock_guard lock(mutex_);
  for (const auto& [address, live] : live_) {
    const Allocation& record = *live.record;
    // A managed variable has a name, and is its module's.
    if (live.is_given_up || !record.name.empty() || (owner && record.owner != owner)) continue;
    if (const char* kind = leak_name(record.kind))
      found.push_back(formatted("{} bytes of {}", record.size, kind));
  }
  return found;
}

}  // namespace cukiln::cpu
