#include "cpu/memory/graph_allocation.hpp"

#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

struct GraphPools {
  GraphPools() {
    for (CUdevice device = 0; std::shared_ptr<Pool>& pool : by_device) {
      pool = std::make_shared<Pool>(CUmemPoolProps{
          CU_MEM_ALLOCATION_TYPE_PINNED, 0, {CU_MEM_LOCATION_TYPE_DEVICE, device++}});
      pool->release_threshold = UINT64_MAX;  // Only trimming releases graphs' memory.
    }
  }

  std::array<std::shared_ptr<Pool>, image::cpu_ordinals> by_device;
};

const std::shared_ptr<Pool>& shared_graph_pool(CUdevice device) {
  static const Immortal<GraphPools> pools;
  return pools->by_device.at(device);
}

}  // namespace

std::shared_ptr<GraphAllocation> GraphAllocation::reserve(const Context& owner, std::size_t size,
                                                          CUdevice device) {
  return std::make_shared<GraphAllocation>(address_space().allocate(
      Allocation::Kind::graph, owner, size, {}, shared_graph_pool(device)));
}

std::shared_ptr<GraphAllocation> GraphAllocation::at(Address address) {
  const Allocation* memory = address_space().hold(address);
  return memory ? std::make_shared<GraphAllocation>(*memory) : nullptr;
}

TaskPointer GraphAllocation::allocate_task() {
  address_space().claim(address);
  return std::make_shared<Task>([self = shared_from_this()](const TaskPointer&) {
    address_space().revive(self->address);
    return true;
  });
}

TaskPointer GraphAllocation::free_task() {
  address_space().give_up(address, Allocation::Kind::graph);
  return std::make_shared<Task>([self = shared_from_this()](const TaskPointer&) {
    address_space().free(self->address);
    return true;
  });
}

Pool& graph_pool(CUdevice device) { return *shared_graph_pool(device); }

}  // namespace cukiln::cpu
