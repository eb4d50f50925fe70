#include "cpu/api/memory/misuse.hpp"

#include "cpu/checks/report.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {

std::string describe_pointer(Address address) {
  if (address == 0) return "a null pointer";
  const AddressSpace::Pin pin;
  const Allocation* memory = address_space().find(address);
  // Ordinary host memory may lie right beside an allocation on the host.
  if (address < device_base && !(memory && memory->spans(address, 1)))
    return formatted("a host pointer, {:#x}, to memory that CUDA did not allocate", address);
  if (!memory) return formatted("{:#x}, which is in no allocation", address);
  if (memory->kind == Allocation::Kind::reserved && !memory->spans(address, 1))
    return formatted("{:#x}, where nothing is mapped for any device", address);
  return describe_place(*memory, address) + (memory->is_freed ? ", which has been freed" : "");
}

}  // namespace cukiln::cpu
