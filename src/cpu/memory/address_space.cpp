#include "cpu/memory/address_space.hpp"

#include <new>

#include "cpu/schedule/context.hpp"
#include "driver/table.hpp"
#include "support/immortal.hpp"

namespace cukiln::cpu {
namespace {

/// Pinned memory keeps its host address, so its guard zones use real memory and must be small.
constexpr std::size_t pinned_margin = 4096;

/// How many freed allocations are remembered before their addresses are used again.
constexpr std::size_t quarantine_length = 1 << 14;

std::size_t slot_of(Address address) { return (address - device_base) >> buffer_slot_bits; }

}  // namespace

AddressSpace::Pin::Pin() {
  AddressSpace& space = address_space();
  const std::lock_guard lock(space.mutex_);
  epoch_ = space.pins_.insert(space.epoch_);
}

AddressSpace::Pin::~Pin() {
  AddressSpace& space = address_space();
  const std::lock_guard lock(space.mutex_);
  space.pins_.erase(epoch_);
  space.reclaim();
}

const Allocation& AddressSpace::allocate(Allocation::Kind kind, const Context& owner,
                                         std::size_t size, std::string name,
                                         std::shared_ptr<Pool> pool) {
  using enum Allocation::Kind;
  if (size > std::min<std::size_t>(max_buffer_bytes, total_memory())) throw std::bad_alloc();
  auto charge = kind == graph ? nullptr : std::make_unique<Charge>(size, pool);
  const std::size_t margin = kind == pinned || kind == managed ? pinned_margin : 0;
  const bool may_be_shared = kind == buffer && (!pool || pool->file);
  Live entry = describe(kind, owner,
                        margin != 0     ? Storage(size + 2 * margin, margin)
                        : may_be_shared ? Storage::pages(size)
                                        : Storage(size),
                        size, std::move(pool));
  entry.record->bytes += margin;
  entry.record->name = std::move(name);
  entry.charge = std::move(charge);
  if (kind == graph) {
    entry.record->is_freed = entry.is_given_up = true;
    entry.holds = 1;
  }
  const std::lock_guard lock(mutex_);
  return publish(std::move(entry));
}

const Allocation& AddressSpace::adopt(Allocation::Kind kind, const Context& owner, Storage bytes,
                                      std::size_t size, std::shared_ptr<Pool> pool) {
  if (size > max_buffer_bytes) throw std::bad_alloc();
  Live entry = describe(kind, owner, std::move(bytes), size, std::move(pool));
  const std::lock_guard lock(mutex_);
  return publish(std::move(entry));
}

const Allocation* AddressSpace::try_register(const Context& owner, void* bytes, std::size_t size) {
  Live entry = describe(Allocation::Kind::registered, owner, Storage::borrowed(bytes), size);
  const auto begin = reinterpret_cast<Address>(bytes);
  const std::lock_guard lock(mutex_);
  if (const auto after = live_.lower_bound(begin + size); after != live_.begin()) {
    const Allocation& before = *std::prev(after)->second.record;
    if (before.begin + before.size > begin) return nullptr;
  }
  return &publish(std::move(entry));
}

const Allocation& AddressSpace::reserve(std::size_t size, unsigned checks) {
  if (size > max_buffer_bytes) throw std::bad_alloc();
  Live entry = describe(Allocation::Kind::reserved, checks, Storage::pages(size), size);
  entry.record->size = 0;
  const std::lock_guard lock(mutex_);
  return publish(std::move(entry));
}

void AddressSpace::remap(Address address, std::vector<MappedRange> ranges) {
  const std::lock_guard lock(mutex_);
  Live& live = live_.at(address);
  const Allocation& old = *live.record;
  auto record = std::make_unique<Allocation>();
  record->kind = old.kind;
  record->id = old.id;
  record->begin = old.begin;
  record->size = ranges.empty() ? 0 : ranges.back().end();
  record->bytes = old.bytes;
  record->ranges = std::move(ranges);
  record->defined = old.defined;
  record->history = old.history.load();
  slot_at(address) = record.get();
  retired_.push_back({epoch_++, {}, std::exchange(live.record, std::move(record))});
  reclaim();
}

SharedName AddressSpace::share(Address address) {
  const std::lock_guard lock(mutex_);
  Live& live = live_.at(address);
  if (!live.storage.file) {
    FileDescriptor file = make_shared_file(live.record->size);
    live.storage.bytes.move_into(file);
    live.storage.file = std::move(file);
    live.record->defined = nullptr;
    live.record->history = nullptr;
  }
  return SharedName::of(live.storage.file);
}

AddressSpace::Live AddressSpace::describe(Allocation::Kind kind, unsigned checks, Storage bytes,
                                          std::size_t size) {
  using enum Allocation::Kind;
  Live entry{std::make_unique<Allocation>(), {std::move(bytes)}};
  Backing& backing = entry.storage;
  // The writes of the host and of other processes cannot be tracked.
  if ((checks & driver::check_uninitialized) != 0) {
    if (kind == buffer || kind == graph || kind == heap || kind == array || kind == variable)
      backing.defined = std::make_unique<Definedness>(size);
    if (kind == reserved) backing.defined = std::make_unique<Definedness>(Storage::pages(size));
    if (kind == variable) backing.defined->define(0, size);
  }
  if ((checks & driver::check_races) != 0 && kind != imported)
    backing.history = std::make_unique<History>(size);
  Allocation& record = *entry.record;
  record.kind = kind;
  record.size = size;
  record.bytes = backing.bytes.data();
  record.defined = backing.defined.get();
  record.history = backing.history.get();
  return entry;
}

AddressSpace::Live AddressSpace::describe(Allocation::Kind kind, const Context& owner,
                                          Storage bytes, std::size_t size,
                                          std::shared_ptr<Pool> pool) {
  Live entry = describe(kind, owner.checks, std::move(bytes), size);
  Allocation& record = *entry.record;
  record.owner = &owner;
  record.context = std::const_pointer_cast<Context>(owner.shared_from_this());
  record.device = pool && pool->is_on_device() ? pool->properties.location.id : owner.device;
  record.pool = std::move(pool);
  return entry;
}

const Allocation& AddressSpace::publish(Live entry) {
  Allocation& record = *entry.record;
  if (record.is_on_host()) {
    record.begin = reinterpret_cast<Address>(record.bytes);
    publish_pinned(record);
  } else {
    record.begin = device_base + (take_slot() << buffer_slot_bits) + buffer_lead;
    // The program's memory keeps its alignment, which kernels are then held to.
    if (record.kind == Allocation::Kind::mapped)
      record.begin += reinterpret_cast<Address>(record.bytes) % 4096;
    slot_at(record.begin) = &record;
  }
  record.id = ++last_id_;
  live_.emplace(record.begin, std::move(entry));
  return record;
}

std::atomic<const Allocation*>& AddressSpace::slot_at(Address address) {
  const std::size_t slot = slot_of(address);
  return (*pages_[slot / slots_per_page])[slot % slots_per_page];
}

// Registered memory has no margins of its own, so a neighbour's may hold it.
const Allocation* AddressSpace::find(Address address) {
  if (address >= device_base) return find_on_device(address);
  const std::lock_guard lock(mutex_);
  const auto after = pinned_.upper_bound(address);
  if (after != pinned_.begin()) {
    const Allocation* before = std::prev(after)->second;
    if (address < before->begin + before->size + pinned_margin) return before;
  }
  return after != pinned_.end() && after->first <= address + pinned_margin ? after->second
                                                                           : nullptr;
}

bool AddressSpace::give_up(Address address, Allocation::Kind kind) {
  const std::lock_guard lock(mutex_);
  const auto entry = live_.find(address);
  if (entry == live_.end()) return false;
  Live& live = entry->second;
  if (live.record->kind != kind || live.is_given_up) return false;
  live.is_given_up = true;
  live.charge.reset();
  return true;
}

void AddressSpace::free(Address address) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = live_.find(address); entry != live_.end()) retire(entry);
  reclaim();
}

void AddressSpace::free_all(const Context& owner) {
  const std::lock_guard lock(mutex_);
  for (auto next = live_.begin(); next != live_.end();) {
    const auto entry = next++;
    // A module frees its own variables.
    const Allocation& record = *entry->second.record;
    if (record.owner != &owner || record.kind == Allocation::Kind::variable) continue;
    entry->second.is_given_up = true;
    entry->second.charge.reset();
    retire(entry);
  }
  reclaim();
}

const Allocation* AddressSpace::hold(Address address) {
  const std::lock_guard lock(mutex_);
  const auto entry = live_.find(address);
  if (entry == live_.end() || entry->second.record->kind != Allocation::Kind::graph) return nullptr;
  ++entry->second.holds;
  return entry->second.record.get();
}

void AddressSpace::release(Address address) {
  const std::lock_guard lock(mutex_);
  const auto entry = live_.find(address);
  --entry->second.holds;
  if (entry->second.record->is_freed) retire(entry);
  reclaim();
}

void AddressSpace::claim(Address address) {
  const std::lock_guard lock(mutex_);
  Live& live = live_.at(address);
  if (!live.charge) live.charge = std::make_unique<Charge>(live.record->size, live.record->pool);
  live.is_given_up = false;
}

void AddressSpace::revive(Address address) {
  const std::lock_guard lock(mutex_);
  Allocation& record = *live_.at(address).record;
  if (record.defined) record.defined->undefine(0, record.size);
  record.is_freed = false;
}

bool AddressSpace::is_claimed(Address address) {
  const std::lock_guard lock(mutex_);
  return !live_.at(address).is_given_up;
}

std::size_t AddressSpace::take_slot() {
  if (!spare_slots_.empty()) {
    const std::size_t slot = spare_slots_.front();
    spare_slots_.pop_front();
    return slot;
  }
  const std::size_t page = next_slot_ / slots_per_page;
  if (page == pages_.size()) throw std::bad_alloc();
  if (!pages_[page]) pages_[page] = new SlotPage{};
  return next_slot_++;
}

// Lists host memory, dropping the records of freed allocations whose addresses it reuses.
void AddressSpace::publish_pinned(const Allocation& record) {
  auto old = pinned_.lower_bound(record.begin + record.size + 2 * pinned_margin);
  while (old != pinned_.begin()) {
    const Allocation& before = *std::prev(old)->second;
    if (before.begin + before.size + 2 * pinned_margin <= record.begin) break;
    old = before.is_freed ? pinned_.erase(std::prev(old)) : std::prev(old);
  }
  pinned_.emplace(record.begin, &record);
}

void AddressSpace::retire(std::map<Address, Live>::iterator entry) {
  entry->second.record->is_freed = true;
  if (entry->second.holds > 0) return;
  Live live = std::move(live_.extract(entry).mapped());
  freed_.push_back(std::move(live.record));
  retired_.push_back({epoch_++, std::move(live.storage), nullptr});
  if (freed_.size() > quarantine_length) forget_oldest();
}

void AddressSpace::forget_oldest() {
  std::unique_ptr<Allocation> record = std::move(freed_.front());
  freed_.pop_front();
  if (!record->is_on_host()) {
    slot_at(record->begin) = nullptr;
    spare_slots_.push_back(slot_of(record->begin));
  } else if (const auto entry = pinned_.find(record->begin);
             entry != pinned_.end() && entry->second == record.get()) {
    pinned_.erase(entry);
  }
  retired_.push_back({epoch_++, {}, std::move(record)});
}

void AddressSpace::reclaim() {
  const std::uint64_t oldest_pin = pins_.empty() ? epoch_ : *pins_.begin();
  while (!retired_.empty() && retired_.front().epoch < oldest_pin) retired_.pop_front();
}

AddressSpace& address_space() {
  static const Immortal<AddressSpace> space;
  return *space;
}

}  // namespace cukiln::cpu
