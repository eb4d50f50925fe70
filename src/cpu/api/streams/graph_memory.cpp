// The memory that a device holds for the allocation nodes of graphs.

#include "cpu/api/entries.hpp"
#include "cpu/memory/graph_allocation.hpp"

namespace cukiln::cpu {

void cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute which, void* value) {
  require_device(device);
  const auto usage = graph_pool(device).usage();
  const std::array<std::uint64_t, 4> by_attribute = {usage.used, usage.used_high, usage.reserved,
                                                     usage.reserved_high};
  require(which < by_attribute.size());
  out(static_cast<std::uint64_t*>(value)) = by_attribute[which];
}

void cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute which, void* value) {
  require_device(device);
  require(out(static_cast<std::uint64_t*>(value)) == 0);
  if (which == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH) return graph_pool(device).reset_used_high();
  require(which == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH);
  graph_pool(device).reset_reserved_high();
}

void cuDeviceGraphMemTrim(CUdevice device) {
  require_device(device);
  graph_pool(device).trim(0);
}

}  // namespace cukiln::cpu
