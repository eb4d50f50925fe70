#include "cpu/memory/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>

#include "cpu/checks/transfer_checks.hpp"
#include "cpu/schedule/workers.hpp"
#include "driver/table.hpp"

namespace cukiln::cpu {
namespace {

/// Up to this size, a transfer takes less time than waking a worker.
constexpr std::size_t small_transfer = 32 << 10;

/// The bytes of one row.
struct Extent {
  std::byte* bytes = nullptr;
  const Allocation* memory = nullptr;  ///< Null for pageable memory.
  std::size_t size = 0;

  Definedness* defined() const { return memory ? memory->defined : nullptr; }
  std::size_t offset() const { return bytes - memory->bytes; }
  void check(const Command& command, Access::Kind kind) const {
    if (memory) check_transfer(command, kind, *memory, offset(), size);
  }
};

/// Returns nullopt unless the row is within one live allocation. Needs an `AddressSpace::Pin`.
std::optional<Extent> find_row(const Area& area, std::size_t n) {
  const Address address = area.row_address(n);
  if (area.is_pageable)
    return Extent{reinterpret_cast<std::byte*>(address), nullptr, area.row_bytes};
  const Allocation* allocation = address_space().find(address);
  if (!allocation || !allocation->holds(address, area.row_bytes)) return std::nullopt;
  return Extent{allocation->bytes + (address - allocation->begin), allocation, area.row_bytes};
}

/// Copies with 64-bit atomic loads, since the host may poll counters that a kernel is updating.
void copy_counters(const Extent& to, const Extent& from) {
  for (std::size_t i = 0; i < to.size; i += sizeof(std::uint64_t)) {
    const std::atomic_ref counter(*reinterpret_cast<std::uint64_t*>(from.bytes + i));
    const std::uint64_t value = counter.load(std::memory_order_relaxed);
    std::memcpy(to.bytes + i, &value, sizeof value);
  }
}

/// What has never been written may go to the host, but not what a kernel has made of that.
void copy_definedness(const Extent& to, const Extent& from) {
  if (to.defined() && from.defined()) {
    to.defined()->copy(to.offset(), *from.defined(), from.offset(), to.size);
  } else if (to.defined()) {
    to.defined()->define(to.offset(), to.size);
  } else if (from.defined()) {
    const Doubt doubt = from.defined()->doubt_in(from.offset(), from.size);
    if (doubt) throw doubt.fault("and a copy takes it to the host");
  }
}

void copy_extent(const Command& command, const Extent& to, const Extent& from) {
  from.check(command, Access::Kind::read);
  to.check(command, Access::Kind::write);
  copy_definedness(to, from);
  const auto source = reinterpret_cast<std::uintptr_t>(from.bytes);
  const bool overlaps = reinterpret_cast<std::uintptr_t>(to.bytes) - source < to.size;
  if (to.size <= small_transfer && (source | to.size) % sizeof(std::uint64_t) == 0 && !overlaps) {
    copy_counters(to, from);
  } else {
    std::memmove(to.bytes, from.bytes, to.size);
  }
}

void fill_extent(const Command& command, const Extent& to, std::uint32_t value, std::size_t width) {
  to.check(command, Access::Kind::write);
  if (to.defined()) to.defined()->define(to.offset(), to.size);
  std::array<std::byte, 1024> pattern;
  for (std::size_t i = 0; i < pattern.size(); i += width) std::memcpy(&pattern[i], &value, width);
  for (std::size_t done = 0; done < to.size; done += pattern.size()) {
    std::memcpy(to.bytes + done, pattern.data(), std::min(pattern.size(), to.size - done));
  }
}

struct Transfer final : Job {
  using Work =
      std::function<bool(const Command&, std::size_t row)>;  // False if it finds no memory.

  const char* what = nullptr;
  std::shared_ptr<Context> context;
  std::size_t rows = 0;
  std::size_t bytes = 0;
  Work work;
  TaskPointer task;

  void perform(Task& own) const {
    Command command;
    if ((context->checks & driver::check_races) != 0) {
      command = timeline::begin({.what = what, .bytes = bytes, .after = own.precedence()});
      own.follow(command.completion());
    }
    const AddressSpace::Pin pin;
    try {
      for (std::size_t row = 0; row < rows && !context->is_stopped(); ++row) {
        if (work(command, row)) continue;
        throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS,
                    "use after free: a buffer was freed before a copy or fill that uses it ran"};
      }
    } catch (Fault& fault) {
      context->poison(std::move(fault));
    } catch (const std::bad_alloc&) {
      context->poison(
          {CUDA_ERROR_LAUNCH_FAILED, "the host ran out of memory while checking a copy or fill"});
    }
  }

  bool step() override {
    perform(*task);
    task->finish();
    return false;
  }
};

TaskPointer transfer_task(const char* what, std::shared_ptr<Context> context, const Area& area,
                          Transfer::Work work) {
  Transfer transfer;
  transfer.what = what;
  transfer.context = std::move(context);
  transfer.rows = area.rows * area.slices;
  transfer.work = std::move(work);
  transfer.bytes = transfer.rows * area.row_bytes;
  const bool is_small = transfer.bytes <= small_transfer;
  return std::make_shared<Task>(
      [is_small, transfer = std::move(transfer)](const TaskPointer& task) mutable {
        if (is_small) {
          transfer.perform(*task);
          return true;
        }
        transfer.task = task;
        run_on_worker(std::make_unique<Transfer>(std::move(transfer)));
        return false;
      });
}

}  // namespace

bool is_allocated(Address address, std::size_t size) {
  const AddressSpace::Pin pin;
  return find_row({address, size}, 0).has_value();
}

bool Area::has_rows_apart() const {
  const auto are_apart = [](std::size_t count, std::size_t step, std::size_t bytes) {
    return count <= 1 || (step >= bytes && step <= max_buffer_bytes / count);
  };
  return row_bytes <= max_buffer_bytes && are_apart(rows, pitch, row_bytes) &&
         are_apart(slices, slice_pitch, (rows - 1) * pitch + row_bytes);
}

bool is_valid(const Area& area) {
  if (!area.has_rows_apart()) return false;
  if (area.is_pageable) return area.begin != 0;
  const AddressSpace::Pin pin;
  const Allocation* memory = address_space().find(area.begin);
  return memory && memory->spans(area.begin, area.span()) &&
         (!memory->is_freed || memory->kind == Allocation::Kind::graph);
}

TaskPointer copy_task(std::shared_ptr<Context> context, const Area& to, const Area& from,
                      std::shared_ptr<void> owner) {
  if (!is_valid(to) || !is_valid(from)) return nullptr;
  const char* what = to.begin < device_base     ? "a download"
                     : from.begin < device_base ? "an upload"
                                                : "a copy";
  return transfer_task(what, std::move(context), to,
                       [=, kept = std::move(owner)](const Command& command, std::size_t row) {
                         const auto target = find_row(to, row);
                         const auto source = find_row(from, row);
                         if (target && source) copy_extent(command, *target, *source);
                         return target && source;
                       });
}

TaskPointer fill_task(std::shared_ptr<Context> context, const Area& to, std::uint32_t value,
                      std::size_t width) {
  if (to.begin % width != 0 || !is_valid(to)) return nullptr;
  return transfer_task("a fill", std::move(context), to,
                       [=](const Command& command, std::size_t row) {
                         const auto target = find_row(to, row);
                         if (target) fill_extent(command, *target, value, width);
                         return target.has_value();
                       });
}

}  // namespace cukiln::cpu
