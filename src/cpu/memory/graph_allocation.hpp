#pragma once

#include "cpu/memory/address_space.hpp"
#include "cpu/schedule/task.hpp"

namespace cukiln::cpu {

/// The memory of a graph's allocation node, which has the same address in each launch. The address
/// lasts while an object of this class stands for it, or while it is allocated.
class GraphAllocation : public std::enable_shared_from_this<GraphAllocation> {
 public:
  /// A new address, not yet allocated. Throws `std::bad_alloc`.
  static std::shared_ptr<GraphAllocation> reserve(const Context& owner, std::size_t size,
                                                  CUdevice device);
  /// Null unless one begins at `address`.
  static std::shared_ptr<GraphAllocation> at(Address address);

  /// For the two functions above: takes over a hold on `memory`.
  explicit GraphAllocation(const Allocation& memory)
      : address(memory.begin), size(memory.size), device(memory.device) {}
  ~GraphAllocation() { address_space().release(address); }
  GraphAllocation(const GraphAllocation&) = delete;
  GraphAllocation& operator=(const GraphAllocation&) = delete;

  const Address address;
  const std::size_t size;
  const CUdevice device;

  /// Whether it is allocated once all the tasks made so far have run.
  bool is_allocated() const { return address_space().is_claimed(address); }
  /// Kernels may use the memory from the first of these tasks until the second.
  TaskPointer allocate_task();
  TaskPointer free_task();
};

/// The pool that accounts for all of a device's graph allocations, and admits its peers to them.
Pool& graph_pool(CUdevice device);

}  // namespace cukiln::cpu
