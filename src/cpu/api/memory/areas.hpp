#pragma once

// Finds and checks the memory that a copy or a fill uses.

#include "cpu/memory/transfer.hpp"
#include "driver/copies.hpp"

namespace cukiln::cpu {

/// `role` is "source" or "destination". Both refuse an area that is not valid, and say why.
Area area_of(const driver::CopyEnd& end, const CUextent3D& extent, const char* role);
void require_valid(const Area& area, const char* role);

inline bool is_on_host(const Area& area) { return area.begin < device_base; }

}  // namespace cukiln::cpu
