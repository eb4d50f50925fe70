#include "cpu/api/memory/areas.hpp"

#include "cpu/api/memory/allocations.hpp"
#include "cpu/api/memory/arrays.hpp"
#include "cpu/api/memory/misuse.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

/// Up to this size, a pageable area is not worth a system call to check.
constexpr std::size_t unchecked_host_bytes = 4096;

/// `unit` is as in "rows", and `whole` as in "the array".
void require_fit(std::size_t first, std::size_t count, std::size_t limit, const char* role,
                 const char* unit, const char* whole) {
  if (count <= limit && first <= limit - count) return;
  refuse_misuse(formatted("the {} is {} {} from offset {}, but its {} has {}", role, count, unit,
                          first, whole, limit));
}

std::string why_invalid(const Area& area) {
  if (area.rows > 1 && area.pitch < area.row_bytes)
    return formatted("has rows of {} bytes, but a pitch of {}", area.row_bytes, area.pitch);
  const std::string place = describe_pointer(area.begin);
  if (!area.has_rows_apart()) return formatted("is larger than any allocation; it is {}", place);
  if (area.is_pageable && area.begin != 0) {
    return formatted("needs {} bytes at {:#x}, where the host has fewer", area.span(), area.begin);
  }
  if (const FoundAllocation memory(area.begin); memory) {
    return formatted("needs {} bytes, but has {}: it is {}", area.span(),
                     memory->bytes_from(area.begin), place);
  }
  return formatted("is {}{}", place,
                   is_on_host(area) && area.begin != 0 ? "; the call takes device memory" : "");
}

}  // namespace

void require_valid(const Area& area, const char* role) {
  if (!is_valid(area) || (area.is_pageable && area.span() > unchecked_host_bytes &&
                          !is_host_memory(area.begin, area.span()))) {
    refuse_misuse(formatted("the {} {}", role, why_invalid(area)));
  }
}

Area area_of(const driver::CopyEnd& end, const CUextent3D& extent, const char* role) {
  require(end.type >= CU_MEMORYTYPE_HOST && end.type <= CU_MEMORYTYPE_UNIFIED);
  const auto [x, y, z] = end.offset;
  Address base = end.address;
  std::size_t pitch = end.pitch != 0 ? end.pitch : extent.width;
  std::size_t height = end.height != 0 ? end.height : extent.height;
  if (end.type == CU_MEMORYTYPE_ARRAY) {
    const Texels texels = object_of<Array>(end.array)->texels;
    base = texels.address;
    pitch = texels.pitch;
    height = texels.size[1];
    require_fit(x, extent.width, texels.row_bytes(), role, "bytes of a row", "array");
    require_fit(y, extent.height, height, role, "rows", "array");
    require_fit(z, extent.depth, texels.size[2], role, "slices", "array");
  } else {
    if (end.pitch != 0) require_fit(x, extent.width, pitch, role, "bytes of a row", "pitch");
    if (end.height != 0 && extent.depth > 1)
      require_fit(y, extent.height, height, role, "rows", "slice");
  }
  Area area{base == 0 ? 0 : base + (z * height + y) * pitch + x,
            extent.width,
            extent.height,
            pitch,
            false,
            extent.depth,
            pitch * height};
  area.is_pageable =
      end.type != CU_MEMORYTYPE_DEVICE && is_on_host(area) && !is_allocated(area.begin, 1);
  require_valid(area, role);
  return area;
}

}  // namespace cukiln::cpu
