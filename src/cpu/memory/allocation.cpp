#include "cpu/memory/allocation.hpp"

#include <algorithm>

#include "cpu/schedule/context.hpp"

namespace cukiln::cpu {
namespace {

/// The range that holds `offset`, joined with those beside it while they are `alike`.
MappedRange joined_range(const std::vector<MappedRange>& ranges, std::size_t offset, auto alike) {
  auto first = std::ranges::upper_bound(ranges, offset, {}, &MappedRange::end), last = first;
  if (first == ranges.end() || first->offset > offset) return {};
  const auto are_joined = [&](const MappedRange& a, const MappedRange& b) {
    return a.end() == b.offset && alike(a.rights, b.rights);
  };
  while (first != ranges.begin() && are_joined(first[-1], *first)) --first;
  while (last + 1 != ranges.end() && are_joined(*last, last[1])) ++last;
  return {first->offset, last->end() - first->offset, first->rights};
}

}  // namespace

MappedRange Allocation::range_for(CUdevice user, Address address) const {
  const MappedRange range = joined_range(
      ranges, address - begin, [&](Rights a, Rights b) { return a.of(user) == b.of(user); });
  return range.rights.of(user) == CU_MEM_ACCESS_FLAGS_PROT_NONE ? MappedRange{} : range;
}

bool Allocation::admits_other(Context& user) const {
  if (!pool) return kind == Kind::reserved || user.has_peer(owner);
  // A GPU would let them share a pool, but two contexts of one device are kept apart.
  const std::shared_ptr<Context> own = context.lock();
  return pool->admits(user.device) && own && own->device != user.device;
}

std::size_t Allocation::mapped_from(std::size_t offset) const {
  const MappedRange range = joined_range(ranges, offset, [](Rights, Rights) { return true; });
  return range.size == 0 ? 0 : range.end() - offset;
}

}  // namespace cukiln::cpu
