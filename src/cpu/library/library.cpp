#include "cpu/library/library.hpp"

#include <algorithm>

#include "cpu/checks/report.hpp"
#include "cpu/execute/cursor.hpp"
#include "cpu/execute/launch.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace {

std::size_t heap_cost(std::size_t size) { return round_up(std::max<std::size_t>(size, 1), 16); }

// Ignores the alignment, since every allocation already satisfies any that can be requested.
Address allocate_aligned(Caller& caller, std::uint64_t size, std::uint64_t) {
  return allocate_on_heap(caller, size);
}

int fail_assertion(Caller& caller, Address condition, Address file, std::uint32_t line,
                   Address function) {
  const std::string file_name = caller.load_text(file);
  std::string what = formatted("assertion failed: {}\n  asserted at {}:{}",
                               caller.load_text(condition), file_name, line);
  if (function != 0) what += ", in " + caller.load_text(function);
  Fault fault = caller.fault(CUDA_ERROR_ASSERT, what);
  fault.file = file_name;
  fault.line = static_cast<int>(line);
  throw std::move(fault);
}

constexpr std::array system_calls{
    library_function<print_formatted>("vprintf"),
    library_function<allocate_on_heap>("malloc"),
    library_function<allocate_aligned>("__nv_aligned_device_malloc_impl"),
    library_function<free_on_heap>("free"),
    library_function<fail_assertion>("__assertfail"),
};

const LibraryFunction* find_among(std::span<const LibraryFunction> functions,
                                  std::string_view name) {
  const auto found = std::ranges::find(functions, name, &LibraryFunction::name);
  return found == functions.end() ? nullptr : &*found;
}

}  // namespace

std::string Caller::load_text(Address address, std::size_t limit) {
  std::string text;
  while (text.size() < limit) {
    const char next = load<char>(address + text.size());
    if (next == '\0') break;
    text += next;
  }
  return text;
}

Fault Caller::fault(CUresult status, std::string_view what) const {
  return thread_fault(block, op_, thread, status, what);
}

Context& Caller::context() const { return *block.launch.context; }

std::uint32_t Caller::next_word() {
  return static_cast<std::uint32_t>(block.read(op_.source(words_taken_++), warp_, lane_));
}

void Caller::read(Address address, std::span<std::byte> bytes) {
  Cursor cursor(op_, block,
                {.size = static_cast<std::uint32_t>(bytes.size()), .is_unaligned = true});
  std::memcpy(bytes.data(), cursor.at(thread, address), bytes.size());
}

void Caller::write(Address address, std::span<const std::byte> bytes) {
  Cursor cursor(op_, block,
                {.size = static_cast<std::uint32_t>(bytes.size()),
                 .kind = Access::Kind::write,
                 .is_unaligned = true});
  std::memcpy(cursor.at(thread, address, bytes.data()), bytes.data(), bytes.size());
}

Address allocate_on_heap(Caller& caller, std::uint64_t size) {
  Context& context = caller.context();
  const std::size_t capacity = context.limits.heap_size;
  if (size > capacity) return 0;
  std::size_t used = context.heap_used;
  do {
    if (used + heap_cost(size) > capacity) return 0;
  } while (!context.heap_used.compare_exchange_weak(used, used + heap_cost(size)));
  try {
    return address_space().allocate(Allocation::Kind::heap, context, size).begin;
  } catch (const std::bad_alloc&) {
    context.heap_used -= heap_cost(size);
    return 0;
  }
}

int free_on_heap(Caller& caller, Address address) {
  if (address == 0) return 0;
  const Allocation* memory = address_space().find(address);
  const bool is_own = memory && memory->owner == &caller.context() && memory->begin == address &&
                      memory->kind == Allocation::Kind::heap;
  if (!is_own || !address_space().give_up(address, Allocation::Kind::heap)) {
    throw caller.fault(
        CUDA_ERROR_ILLEGAL_ADDRESS,
        formatted("{}, {}", is_own ? "double free" : "free of what malloc did not return",
                  caller.block.memory.describe(address, caller.thread)));
  }
  caller.context().heap_used -= heap_cost(memory->size);
  address_space().free(address);
  return 0;
}

const LibraryFunction* find_library_function(std::string_view name) {
  if (name.ends_with("_ptsz")) name.remove_suffix(5);
  for (const std::string_view prefix : {"__cudaCDP2", "cuda"}) {
    if (name.starts_with(prefix)) {
      return find_among(device_runtime_functions(), name.substr(prefix.size()));
    }
  }
  return find_among(system_calls, name);
}

const Op* call_library(const Op& op, Block& block) {
  const auto run = op.options.as<LibraryFunction::Run>();
  block.for_each_thread([&](const Warp& warp, unsigned lane) {
    Caller caller(op, block, warp, lane);
    const std::uint64_t result = run(caller);
    for (unsigned i = 0; i < op.result_count; ++i) {
      block.write(op.result(i), warp, lane, result >> (32 * i));
    }
  });
  return &op + 1;
}

}  // namespace cukiln::cpu
