#include "cpu/execute/block_memory.hpp"

#include <algorithm>

#include "cpu/checks/inspector.hpp"
#include "cpu/checks/report.hpp"
#include "cpu/execute/cluster.hpp"
#include "cpu/execute/grid.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

using ptx::Space;

std::size_t variable_slot(Address generic) {
  return static_cast<std::uint32_t>(generic) >> variable_slot_bits;
}

constexpr unsigned stack_bits = 20;

bool is_read_only(Space space) { return space == Space::constant || space == Space::param; }

}  // namespace

BlockMemory::BlockMemory(Block& block, SharedMemory& shared)
    : block_(block),
      has_checks_(block.launch.checks != 0),
      stack_bytes_(block.launch.stack_bytes),
      shared_(shared) {
  const Launch& launch = block.launch;
  if (launch.stack_bytes == 0) return;
  stacks_.resize(launch.threads());
  local_ = Storage(launch.threads() * launch.stack_bytes);
  if (launch.checks_definedness()) {
    local_defined_ = std::make_unique<Definedness>(launch.threads() * launch.stack_bytes);
  }
  if (has_checks_ && variable_address(0) + stack_bytes_ < 1 << stack_bits)
    stack_spacing_ = 1 << stack_bits;
}

void BlockMemory::reset() {
  const unsigned parity = (block_.index() + block_.grid.id()) % 2;
  first_stack_ = variable_address(0) + parity * max_block_threads * stack_spacing_;
  for (Stack& stack : stacks_) {
    stack.top = 0;
    stack.saved.clear();
  }
}

Region BlockMemory::open_region(Access access, Address address) {
  if (!is_open_to(access)) return {};
  if (is_wide(access.space) && (address >= first_buffer_slot || address < device_base)) {
    const Allocation* memory = allocation_near(address);
    if (!memory || !is_usable(*memory)) return {};
    if (memory->kind != Allocation::Kind::reserved)
      return {memory->begin, memory->size, memory->bytes};
  }
  if (access.space == Space::shared) {
    const bool is_allowed = rank_in(address) == block_.rank || access.is_cluster_wide;
    return is_allowed ? shared_.variable_near(address) : Region{};
  }
  const Address generic = address + window(access.space);
  const Space space = space_of(generic);
  const bool is_allowed =
      is_in_space(access, generic) && (access.kind == Access::Kind::read || !is_read_only(space));
  if (space == Space::local || !is_allowed) return {};
  const Target target = find(generic, 0);
  if (!target.is_usable || (target.is_write_protected && access.kind != Access::Kind::read))
    return {};
  return {target.region.begin - window(access.space), target.region.size, target.region.bytes};
}

BlockMemory::Reached BlockMemory::reach(const Op& op, Access access, unsigned thread,
                                        Address address, const void* stored) {
  const Region region = open_region(access, address);
  if (region.holds(address, access.size) && access.is_aligned(address))
    return {region.at(address), region};
  return {locate(op, access, thread, address, stored)};
}

std::byte* BlockMemory::locate(const Op& op, Access access, unsigned thread, Address address,
                               const void* stored) {
  const Address generic = address + window(access.space);
  if (!is_open_to(access)) {
    Inspector inspector(op, block_, access);
    inspector.use(inspector.run_of(thread, generic, access.size), stored);
  }
  return admit(op, access, thread, generic).region.at(generic);
}

BlockMemory::Target BlockMemory::admit(const Op& op, Access access, unsigned thread,
                                       Address generic) {
  const Space space = space_of(generic);
  const Target target = find(generic, thread);
  if (access.may_overhang && access.is_aligned(generic) && target.region.holds(generic, 1)) {
    access.size =
        std::min<Address>(access.size, target.region.begin + target.region.size - generic);
    access.is_unaligned = true;
  }
  if (!target.is_usable || !target.region.holds(generic, access.size) ||
      !access.is_aligned(generic) || !is_in_space(access, generic) ||
      (access.kind != Access::Kind::read && (is_read_only(space) || target.is_write_protected))) {
    refuse(op, access, thread, generic);
  }
  if (block_.races && space == Space::shared && rank_in(generic) != block_.rank &&
      block_.cluster.blocks()[rank_in(generic)]->has_exited()) {
    block_.fail(
        op, thread, CUDA_ERROR_LAUNCH_FAILED,
        formatted("{}, {}, which has exited\n  synchronise the cluster before its blocks exit",
                  describe_access(access), describe(generic, thread)));
  }
  return target;
}

std::uint32_t BlockMemory::push(const Op& op, unsigned thread, std::uint64_t size,
                                std::uint64_t alignment) {
  const std::size_t capacity = block_.launch.stack_bytes;
  std::uint32_t& top = stacks_[thread].top;
  const std::uint64_t begin = round_up(top, alignment);
  if (size > capacity || begin + size > capacity) {
    block_.fail(op, thread, CUDA_ERROR_HARDWARE_STACK_ERROR,
                formatted("stack overflow: the thread needs more than its {} bytes; raise the "
                          "device's stack size limit",
                          capacity));
  }
  if (local_defined_) local_defined_->undefine(thread * capacity + begin, size);
  top = static_cast<std::uint32_t>(begin + size);
  return stack_base(thread) + static_cast<std::uint32_t>(begin);
}

BlockMemory::Target BlockMemory::find(Address generic, unsigned thread) {
  const Launch& launch = block_.launch;
  const Space space = space_of(generic);
  if (space == Space::global) return find_global(generic);

  const std::size_t slot = space == Space::local ? 0 : variable_slot(generic);
  Target target{.space = space};
  if (space == Space::shared) {
    target.region = shared_.variable_near(generic);
    if (!target.region.bytes) return {.is_usable = false};
    target.region.begin += window(space);
    target.defined = shared_.defined();
    target.offset = shared_.offset_of(target.region.bytes);
    // The reserved part is for cooperative groups, which count on votes to order their reads of it.
    target.is_raced = shared_.slot_near(generic) != reserved_shared_slot;
    return target;
  }
  if (space == Space::local && !stacks_.empty()) {
    target.offset = thread * stack_bytes_;
    target.region = {window(space) + stack_base(thread), stacks_[thread].top,
                     local_.data() + target.offset};
    target.defined = local_defined_.get();
    return target;
  }
  if (space == Space::constant && slot < launch.module->constants().size()) {
    target.allocation = launch.module->constants()[slot];
    target.region = {0, target.allocation->size, target.allocation->bytes};
  } else if (space == Space::param && slot == 0) {
    target.region = {0, launch.parameters.size(), const_cast<std::byte*>(launch.parameters.data())};
  } else {
    return {.is_usable = false};
  }
  target.region.begin = window(space) + variable_address(slot);
  return target;
}

// Only allocations on the host are slow to look up.
const Allocation* BlockMemory::find_on_host(Address address) {
  for (const Allocation* known : on_host_) {
    if (known && address - known->begin < known->size && !known->is_freed) return known;
  }
  std::shift_right(on_host_.begin(), on_host_.end(), 1);
  return on_host_[0] = space_.find(address);
}

BlockMemory::Target BlockMemory::find_global(Address address) {
  const Allocation* allocation = allocation_near(address);
  if (!allocation) return {.is_usable = false};
  History* history = allocation->history;
  Target target{{allocation->begin, allocation->size, allocation->bytes},
                Space::global,
                is_usable(*allocation),
                allocation->is_on_host() || allocation->kind == Allocation::Kind::mapped,
                allocation,
                allocation->defined,
                history,
                0,
                history != nullptr};
  if (allocation->kind == Allocation::Kind::reserved) narrow_to_mapping(target, address);
  return target;
}

void BlockMemory::narrow_to_mapping(Target& target, Address address) const {
  const CUdevice device = block_.launch.context->device;
  const MappedRange range = target.allocation->range_for(device, address);
  target.region = {target.region.begin + range.offset, range.size,
                   target.region.bytes + range.offset};
  target.offset = range.offset;
  target.is_write_protected = range.rights.of(device) == CU_MEM_ACCESS_FLAGS_PROT_READ;
}

bool BlockMemory::is_usable(const Allocation& memory) const {
  return !memory.is_freed && memory.kind != Allocation::Kind::texture &&
         memory.admits(*block_.launch.context);
}

bool BlockMemory::is_in_space(const Access& access, Address generic) const {
  if (access.space == Space::generic) return true;
  return access.space == space_of(generic) &&
         (access.space != Space::shared || access.is_cluster_wide ||
          rank_in(generic) == block_.rank);
}

std::string BlockMemory::describe(Address generic, unsigned thread) {
  const Space space = space_of(generic);
  const Target target = find(generic, thread);
  if (target.region.begin == 0) {
    if (space == Space::shared && block_.cluster.size() > 1) {
      return formatted("in the shared memory of block {}, but the cluster has {} blocks",
                       rank_in(generic), block_.cluster.size());
    }
    if (space != Space::global) {
      return formatted("at {:#x} in {} memory, where there is no variable", generic - window(space),
                       name(space));
    }
    return formatted("at {:#x}, which is in no buffer{}", generic,
                     generic < 1 << 20       ? " (a null pointer?)"
                     : generic < device_base ? " (a host pointer?)"
                                             : "");
  }

  std::string what = "parameter list";
  if (space == Space::local) what = "local memory of the thread";
  if (space == Space::shared) {
    what = block_.launch.decoded().shared_variables[shared_.slot_near(generic)].name;
    if (rank_in(generic) != block_.rank)
      what += formatted(" of the cluster's block {}", rank_in(generic));
  }
  if (space == Space::global) return describe_place(*target.allocation, generic);
  if (space == Space::constant) what = "constant " + name_allocation(*target.allocation);
  return describe_offset(static_cast<std::int64_t>(generic - target.region.begin),
                         target.region.size, what);
}

void BlockMemory::refuse(const Op& op, const Access& access, unsigned thread, Address generic) {
  const Space space = space_of(generic);
  const Target target = find(generic, thread);
  const auto fail = [&](CUresult status, std::string_view before, std::string_view after = "") {
    return thread_fault(
        block_, op, thread, status,
        formatted("{}{}{}, {}", before, describe_access(access), after, describe(generic, thread)));
  };
  if (access.space != Space::generic && access.space != space) {
    throw fail(CUDA_ERROR_INVALID_ADDRESS_SPACE, "",
               formatted(" outside {} memory", name(access.space)));
  }
  if (target.is_usable && !is_in_space(access, generic)) {
    throw fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "", " that needs .shared::cluster");
  }
  if (target.allocation && target.allocation->is_freed) {
    throw fail(CUDA_ERROR_ILLEGAL_ADDRESS, "use after free: ");
  }
  if (target.allocation && target.allocation->kind == Allocation::Kind::texture) {
    throw fail(CUDA_ERROR_ILLEGAL_ADDRESS, "", " through a handle that is no pointer");
  }
  if (target.allocation && !target.is_usable) {
    throw fail(CUDA_ERROR_ILLEGAL_ADDRESS, "",
               " in the memory of another context, without peer access");
  }
  if (target.allocation && target.region.size == 0 &&
      generic - target.allocation->begin < target.allocation->size) {
    throw fail(CUDA_ERROR_ILLEGAL_ADDRESS, "", " where nothing is mapped for this device");
  }
  if (target.is_write_protected && access.kind != Access::Kind::read) {
    throw fail(CUDA_ERROR_ILLEGAL_ADDRESS, "", " in a read-only mapping");
  }
  if (space == Space::local && stack_spacing_ != 0 &&
      (generic ^ target.region.begin) >> stack_bits != 0) {
    throw thread_fault(
        block_, op, thread, CUDA_ERROR_ILLEGAL_ADDRESS,
        formatted(
            "out-of-bounds {}, in the local memory of another thread, {}\n  on a GPU, each thread "
            "finds its own local memory at that address: share the data in shared or global memory",
            describe_access(access),
            static_cast<std::uint32_t>(generic) / stack_spacing_ % max_block_threads));
  }
  if (!target.region.holds(generic, access.size)) {
    throw fail(CUDA_ERROR_ILLEGAL_ADDRESS, "out-of-bounds ");
  }
  if (access.kind != Access::Kind::read && is_read_only(space)) {
    throw fail(CUDA_ERROR_INVALID_ADDRESS_SPACE, "", " in read-only memory");
  }
  throw fail(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned ");
}

}  // namespace cukiln::cpu
