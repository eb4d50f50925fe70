// atom and red.

#include <algorithm>
#include <atomic>

#include "cpu/execute/cursor.hpp"
#include "cpu/instructions/families.hpp"
#include "cpu/instructions/memory.hpp"
#include "cpu/numbers/formats.hpp"

namespace cukiln::cpu {
namespace atomics {
namespace {

template <class T>
struct Operands {
  T b;
  T c;
  bool is_in_shared_memory;
};

template <class T>
T updated_integer(Modifier operation, T old, Operands<T> with) {
  using Bits = std::make_unsigned_t<T>;
  switch (operation) {
    case Modifier::add: return static_cast<T>(static_cast<Bits>(old) + static_cast<Bits>(with.b));
    case Modifier::and_: return old & with.b;
    case Modifier::or_: return old | with.b;
    case Modifier::xor_: return old ^ with.b;
    case Modifier::inc: return old >= with.b ? 0 : old + 1;
    case Modifier::dec: return old == 0 || old > with.b ? with.b : old - 1;
    case Modifier::min: return std::min(old, with.b);
    case Modifier::max: return std::max(old, with.b);
    case Modifier::cas: return old == with.b ? with.c : old;
    default: return with.b;
  }
}

template <class T, Modifier operation>
T integer_update(T old, Operands<T> with) {
  return updated_integer(operation, old, with);
}

/// As on a GPU, the add flushes subnormals in global memory, but not in shared memory.
u32 add_f32(u32 old, Operands<u32> with) {
  const auto a = std::bit_cast<float>(old);
  const auto b = std::bit_cast<float>(with.b);
  return std::bit_cast<u32>(
      canonical(with.is_in_shared_memory ? a + b : flushed(flushed(a) + flushed(b))));
}

u64 add_f64(u64 old, Operands<u64> with) {
  return std::bit_cast<u64>(std::bit_cast<double>(old) + std::bit_cast<double>(with.b));
}

template <class T, float (*widen)(u32), u32 (*narrow)(float)>
T add_halves(T old, Operands<T> with) {
  u32 sum = 0;
  for (unsigned shift = 0; shift < 8 * sizeof(T); shift += 16) {
    sum |= narrow(widen(old >> shift) + widen(with.b >> shift)) << shift;
  }
  return static_cast<T>(sum);
}

/// Applies `update` atomically, and returns the old value.
template <class T, auto update, bool is_sum>
T apply(std::byte* bytes, Operands<T> with) {
  if (with.is_in_shared_memory) {
    T old;
    std::memcpy(&old, bytes, sizeof old);
    const T next = update(old, with);
    std::memcpy(bytes, &next, sizeof next);
    return old;
  }
  const std::atomic_ref<T> target(*reinterpret_cast<T*>(bytes));
  if constexpr (is_sum) return target.fetch_add(with.b);
  T old = target.load();
  while (update(old, with) != old && !target.compare_exchange_weak(old, update(old, with))) {
  }
  return old;
}

/// Sources: the address, `b`, and `c` if present. The op has a result only if the result is used.
template <class T, auto update, bool is_sum = false>
const Op* run(const Op& op, Block& block) {
  Cursor cursor(op, block);
  const bool has_result = op.result_count > 0;
  const bool is_shared = cursor.access.space == Space::shared;
  const bool is_narrow = op.source().width == Width::word;
  bool has_changed_nothing = false;
  for (const Warp warp : block.active()) {
    const u32* narrow = block.rows<u32>(op.source())[warp];
    const u64* wide = block.rows<u64>(op.source())[warp];
    const Cell<T>* b = block.rows<T>(op.source(1))[warp];
    const Cell<T>* c = block.rows<T>(op.source(op.source_count - 1))[warp];
    Cell<T>* result = block.rows<T>(op.slots[0])[warp];
    for (const unsigned lane : Lanes(warp.lanes)) {
      std::byte* bytes = cursor.at(warp.thread(lane), is_narrow ? narrow[lane] : wide[lane]);
      const Operands<T> with{static_cast<T>(b[lane]), static_cast<T>(c[lane]),
                             is_shared || block.memory.is_private(bytes)};
      const T old = apply<T, update, is_sum>(bytes, with);
      if (!has_result) continue;
      has_changed_nothing |= update(old, with) == old;
      result[lane] = old;
    }
  }
  if (has_changed_nothing) block.paths.note_poll();
  return &op + 1;
}

template <class T, Modifier operation>
constexpr Handler on_integers = run<T, integer_update<T, operation>, operation == Modifier::add>;

template <class T>
Handler integer_handler(Modifier operation, bool is_signed) {
  using enum Modifier;
  using Signed = std::make_signed_t<T>;
  switch (operation) {
    case add: return on_integers<T, add>;
    case and_: return on_integers<T, and_>;
    case or_: return on_integers<T, or_>;
    case xor_: return on_integers<T, xor_>;
    case inc: return on_integers<u32, inc>;
    case dec: return on_integers<u32, dec>;
    case min: return is_signed ? on_integers<Signed, min> : on_integers<T, min>;
    case max: return is_signed ? on_integers<Signed, max> : on_integers<T, max>;
    case cas: return on_integers<T, cas>;
    default: return on_integers<T, exch>;
  }
}

Handler handler_for(const Decoder& decoder) {
  using enum Modifier;
  const Type type = decoder.type();
  const Modifier operation =
      decoder.instruction().which({add, and_, or_, xor_, inc, dec, min, max, cas, exch});
  if (decoder.instruction().vector_size() > 1 || type == Type::b128) throw Unsupported{};
  switch (type) {
    case Type::f32: return run<u32, add_f32>;
    case Type::f64: return run<u64, add_f64>;
    case Type::f16: return run<u16, add_halves<u16, from_f16, to_f16>>;
    case Type::f16x2: return run<u32, add_halves<u32, from_f16, to_f16>>;
    case Type::bf16: return run<u16, add_halves<u16, from_bf16, to_bf16>>;
    case Type::bf16x2: return run<u32, add_halves<u32, from_bf16, to_bf16>>;
    case Type::b16: return on_integers<u16, cas>;
    default:
      return for_width(type,
                       [&]<class T> { return integer_handler<T>(operation, is_signed(type)); });
  }
}

}  // namespace
}  // namespace atomics

bool decode_atomic(Decoder& decoder) {
  if (decoder.opcode() != Opcode::atom && decoder.opcode() != Opcode::red) return false;
  Code& code = decoder.code;
  const Handler handler = atomics::handler_for(decoder);
  const std::size_t first = decoder.opcode() == Opcode::atom ? 1 : 0;
  fence_if_releasing(decoder);
  const Pointer pointer = decoder.pointer(decoder.operand(first), decoder.instruction().space());
  Values sources{pointer.base, decoder.read(first + 1)};
  if (decoder.has(Modifier::cas)) sources.push_back(decoder.read(first + 2));
  Values results;
  if (first == 1 && decoder.is_read(decoder.operand(0))) {
    results.push_back(code.temporary(width_of(decoder.type())));
  }
  code.perform(
      handler, results, std::move(sources),
      Options::of(access_to(pointer, byte_size(decoder.type()), Access::Kind::update, true)));
  if (!results.empty()) decoder.write(0, results[0]);
  return true;
}

}  // namespace cukiln::cpu
