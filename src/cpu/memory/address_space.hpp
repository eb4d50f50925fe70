#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "cpu/memory/allocation.hpp"
#include "cpu/memory/shared_file.hpp"

namespace cukiln::cpu {

/// All the global memory of all contexts.
class AddressSpace {
 public:
  /// Defers reclamation: while a Pin exists, memory found by `find` stays valid even if freed.
  class Pin {
   public:
    Pin();
    ~Pin();
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

   private:
    std::multiset<std::uint64_t>::iterator epoch_;
  };

  /// Throws `std::bad_alloc` if device memory is exhausted. `graph` memory begins freed and held.
  const Allocation& allocate(Allocation::Kind kind, const Context& owner, std::size_t size,
                             std::string name = {}, std::shared_ptr<Pool> pool = {});
  /// Gives an address to memory that does not count as the device's.
  const Allocation& adopt(Allocation::Kind kind, const Context& owner, Storage bytes,
                          std::size_t size, std::shared_ptr<Pool> pool = {});
  /// Like `adopt`, for `registered` memory. Returns null if some of it has an allocation already.
  const Allocation* try_register(const Context& owner, void* bytes, std::size_t size);
  /// A range of addresses with nothing mapped. `checks` are `driver::Check` bits.
  const Allocation& reserve(std::size_t size, unsigned checks);
  /// Changes what kernels may use of a reservation. Running ones may keep the old ranges.
  void remap(Address address, std::vector<MappedRange> ranges);
  /// Lets other processes map a buffer that has whole pages, and that nothing writes now. Their
  /// accesses cannot be seen, so the checks on request leave it alone from then on.
  SharedName share(Address address);

  /// The allocation in or near which `address` lies, perhaps a freed one, or null. Needs a `Pin`.
  const Allocation* find(Address address);
  /// A lock-free `find` for addresses at or above `device_base`.
  const Allocation* find_on_device(Address address) const {
    const std::size_t slot = (address - device_base) >> buffer_slot_bits;
    if (slot / slots_per_page >= pages_.size()) return nullptr;
    const SlotPage* page = pages_[slot / slots_per_page];
    return page ? (*page)[slot % slots_per_page].load() : nullptr;
  }

  /// The first phase of freeing: the allocation stops counting as used, and cannot be freed again.
  /// Returns false unless an allocation of `kind` begins at `address`.
  bool give_up(Address address, Allocation::Kind kind);
  /// The second phase, after which kernels may not access the memory. `give_up` may be skipped.
  void free(Address address);
  void free_all(const Context& owner);

  /// Keeps the address of `graph` memory beyond `free`, until `release`. Null if there is none.
  const Allocation* hold(Address address);
  void release(Address address);
  /// For memory that is held, these undo `give_up` and `free`.
  void claim(Address address);
  void revive(Address address);
  bool is_claimed(Address address);

  /// What the program has not freed, as in "400 bytes of device memory": in one context, or in all.
  std::vector<std::string> leaks(const Context* owner = nullptr);

 private:
  static constexpr std::size_t slots_per_page = 2048;
  using SlotPage = std::array<std::atomic<const Allocation*>, slots_per_page>;

  struct Backing {
    Storage bytes;
    FileDescriptor file{};  ///< Once it is shared.
    std::unique_ptr<Definedness> defined;
    std::unique_ptr<History> history;
  };

  struct Live {
    std::unique_ptr<Allocation> record;
    Backing storage;
    bool is_given_up = false;
    unsigned holds = 0;
    std::unique_ptr<Charge> charge{};
  };

  /// Freed memory, reclaimed once no `Pin` from `epoch` or earlier remains.
  struct Retired {
    std::uint64_t epoch = 0;
    Backing storage;
    std::unique_ptr<Allocation> record;
  };

  static Live describe(Allocation::Kind kind, unsigned checks, Storage bytes, std::size_t size);
  static Live describe(Allocation::Kind kind, const Context& owner, Storage bytes, std::size_t size,
                       std::shared_ptr<Pool> pool = {});
  const Allocation& publish(Live entry);
  std::atomic<const Allocation*>& slot_at(Address address);
  std::size_t take_slot();
  void publish_pinned(const Allocation& record);
  void retire(std::map<Address, Live>::iterator entry);
  void forget_oldest();
  void reclaim();

  std::array<std::atomic<SlotPage*>, 2048> pages_{};

  std::mutex mutex_;
  std::map<Address, Live> live_;
  std::map<Address, const Allocation*> pinned_;
  std::deque<std::unique_ptr<Allocation>> freed_;
  std::deque<std::size_t> spare_slots_;
  std::size_t next_slot_ = 1;
  std::deque<Retired> retired_;
  std::multiset<std::uint64_t> pins_;
  std::uint64_t epoch_ = 0;
  std::uint64_t last_id_ = 0;
};

AddressSpace& address_space();

}  // namespace cukiln::cpu
