// The program's own memory, used in place by kernels.

#include "cpu/api/handles.hpp"

namespace cukiln::cpu {

void map_host(Address* address, void* host, std::size_t size) {
  require(host != nullptr && reinterpret_cast<Address>(host) < device_base && size > 0);
  out(address) =
      address_space()
          .adopt(Allocation::Kind::mapped, *healthy_context(), Storage::borrowed(host), size)
          .begin;
}

void unmap_host(Address address) {
  // A fault is reported before the other workers have stopped, and the owner may now free the
  // bytes.
  const std::shared_ptr<Context> context = current_context();
  if (context->is_stopped()) context->synchronize();
  address_space().free(address);
}

}  // namespace cukiln::cpu
