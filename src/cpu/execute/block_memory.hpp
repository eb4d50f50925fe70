#pragma once

#include <string>
#include <vector>

#include "cpu/execute/op.hpp"
#include "cpu/execute/shared_memory.hpp"

namespace cukiln::cpu {

/// One thread's call stack.
struct Stack {
  std::uint32_t top = 0;             ///< How many bytes of its local memory are in use.
  std::vector<std::uint64_t> saved;  ///< Registers saved by recursive calls; not addressable.
};

/// Address translation and access checks for the threads of one block.
class BlockMemory {
 public:
  BlockMemory(Block& block, SharedMemory& shared);

  /// Prepares for another block.
  void reset();
  /// Drops the lookup cached under an earlier `AddressSpace::Pin`.
  void forget_lookups() { on_host_ = {}; }

  /// The region around `address` in which any thread may perform `access` with only an alignment
  /// check. Empty if there is none; the caller must then use `locate`.
  Region open_region(Access access, Address address);

  /// The bytes at a generic address, if they are in the thread's stack.
  std::byte* in_stack(unsigned thread, Address generic, std::size_t size) const {
    const Address offset = generic - window(ptx::Space::local) - stack_base(thread);
    if (offset >= stack_bytes_ || offset + size > stacks_[thread].top) return nullptr;
    return local_.data() + thread * stack_bytes_ + offset;
  }
  /// Whether `access` may do without `locate`.
  bool is_open_to(const Access& access) const { return !has_checks_ || access.is_checked_apart; }

  struct Reached {
    std::byte* bytes = nullptr;
    Region region;  ///< Where the next access is likely to fall.
  };

  /// The slow path: translates `address` when it is outside the caller's cached region.
  Reached reach(const Op& op, Access access, unsigned thread, Address address, const void* stored);

  /// Translates `address` with all checks. For a write, `stored` is the data to be written.
  std::byte* locate(const Op& op, Access access, unsigned thread, Address address,
                    const void* stored = nullptr);

  /// The memory object at or near a generic address.
  struct Target {
    Region region;  ///< In generic addresses.
    ptx::Space space = ptx::Space::global;
    bool is_usable = true;
    bool is_on_host = false;
    const Allocation* allocation = nullptr;
    // For the checks on request. The region begins at `offset` in each, and in shared memory.
    Definedness* defined = nullptr;
    History* history = nullptr;
    std::size_t offset = 0;
    bool is_raced = false;
    bool is_write_protected = false;  ///< A mapping that the device may only read.
  };

  Target find(Address generic, unsigned thread);
  /// The same, but throws `Fault` unless the thread may perform `access` there.
  Target admit(const Op& op, Access access, unsigned thread, Address generic);

  /// Whether `bytes` is in the cluster's shared memory, which needs no host atomics.
  bool is_private(const std::byte* bytes) const { return shared_.contains(bytes); }

  Stack& stack(unsigned thread) { return stacks_[thread]; }
  /// The local address of its first byte. On a GPU all threads have the same; in a context with
  /// checks they differ, so that a pointer to another thread's stack is recognised.
  std::uint32_t stack_base(unsigned thread) const { return first_stack_ + thread * stack_spacing_; }
  /// Allocates `size` bytes on a thread's stack, and returns their local address.
  std::uint32_t push(const Op& op, unsigned thread, std::uint64_t size, std::uint64_t alignment);

  /// Describes an address, as in `8 bytes past the end of the 64-byte shared variable tile`.
  std::string describe(Address generic, unsigned thread);

 private:
  const Allocation* allocation_near(Address address) {
    return address < device_base ? find_on_host(address) : space_.find_on_device(address);
  }
  const Allocation* find_on_host(Address address);
  Target find_global(Address address);
  void narrow_to_mapping(Target& target, Address address) const;
  bool is_usable(const Allocation& memory) const;
  bool is_in_space(const Access& access, Address generic) const;
  [[noreturn]] void refuse(const Op& op, const Access& access, unsigned thread, Address generic);

  Block& block_;
  AddressSpace& space_ = address_space();
  bool has_checks_;
  std::size_t stack_bytes_;
  std::uint32_t stack_spacing_ = 0;
  std::uint32_t first_stack_ = variable_address(0);
  SharedMemory& shared_;
  Storage local_;
  std::vector<Stack> stacks_;
  std::unique_ptr<Definedness> local_defined_;  // Null unless uninitialised reads are checked.
  std::array<const Allocation*, 8> on_host_{};  // The latest that were found, the last first.
};

}  // namespace cukiln::cpu
