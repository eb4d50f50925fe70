// mbarrier objects and cp.async. Copies complete immediately, which is one of the orderings that a
// GPU allows.

#include "cpu/execute/cursor.hpp"
#include "cpu/instructions/basics.hpp"
#include "cpu/instructions/families.hpp"
#include "cpu/instructions/memory.hpp"
#include "support/format.hpp"

namespace cukiln::cpu {
namespace mbarrier {
namespace {

constexpr unsigned count_bits = 20;
constexpr u64 max_count = (1 << count_bits) - 1;

/// An mbarrier's 64-bit state, which is also the token that an arrive operation returns.
struct State {
  u64 pending = 0;
  u64 expected = 0;  ///< Zero unless it has been initialised.
  u64 phase = 0;

  static State of(u64 bits) { return {bits & max_count, bits >> 32 & max_count, bits >> 63}; }
  u64 bits() const { return pending | expected << 32 | phase << 63; }
};

/// One thread's operation on an mbarrier.
struct Visit {
  State state;
  u64 operand = 0;
  u64 result = 0;
  const char* problem = nullptr;
};

void initialize(Visit& visit) {
  if (visit.operand == 0 || visit.operand > max_count) visit.problem = "its count is out of range";
  visit.state = {visit.operand, visit.operand, 0};
}

void invalidate(Visit& visit) { visit.state = {}; }

template <bool drops>
void arrive(Visit& visit) {
  State& state = visit.state;
  if (visit.operand > state.pending) {
    visit.problem = state.expected == 0 ? "it is not initialised" : "more arrive than it expects";
  }
  visit.result = state.bits();
  if (drops) state.expected -= visit.operand;
  state.pending -= visit.operand;
  if (state.pending == 0 && visit.operand > 0)
    state = {state.expected, state.expected, state.phase ^ 1};
}

void test_token(Visit& visit) {
  visit.result = State::of(visit.operand).phase != visit.state.phase;
}
void test_parity(Visit& visit) { visit.result = visit.operand % 2 != visit.state.phase; }

template <void (*act)(Visit&)>
const Op* run(const Op& op, Block& block) {
  Cursor cursor(op, block);
  const bool is_test = cursor.access.kind == Access::Kind::read;
  block.for_each_thread([&](const Warp& warp, unsigned lane) {
    std::byte* bytes = cursor.at(warp.thread(lane), block.read(op.source(0), warp, lane));
    u64 bits = 0;
    std::memcpy(&bits, bytes, sizeof bits);
    Visit visit{State::of(bits), block.read(op.source(1), warp, lane)};
    act(visit);
    if (!block.memory.is_private(bytes)) visit.problem = "it is not in shared memory";
    if (visit.problem) {
      block.fail(op, warp.thread(lane), CUDA_ERROR_ILLEGAL_INSTRUCTION,
                 formatted("wrong use of an mbarrier: {}", visit.problem));
    }
    bits = visit.state.bits();
    if (!is_test) std::memcpy(bytes, &bits, sizeof bits);
    if (is_test && visit.result == 0) block.paths.note_poll();
    block.write(op.result(), warp, lane, visit.result);
  });
  return &op + 1;
}

Value visit(Decoder& decoder, Handler handler, std::size_t address, Access::Kind kind,
            Value operand) {
  if (kind == Access::Kind::update) add_fence(decoder.code);
  const Pointer pointer = decoder.pointer(decoder.operand(address), decoder.instruction().space());
  const Value result =
      decoder.code.temporary(kind == Access::Kind::read ? Width::predicate : Width::doubleword);
  decoder.code.perform(handler, {result}, {pointer.base, operand},
                       Options::of(access_to(pointer, 8, kind, true)));
  return result;
}

/// Sources: the destination and source addresses, and the bytes to read. The rest is zero-filled.
const Op* copy_to_shared(const Op& op, Block& block) {
  const auto size = op.options.as<u32>();
  Cursor target(op, block, {.size = size, .space = Space::shared, .kind = Access::Kind::write});
  Cursor source(op, block, {.size = size, .space = Space::global});
  block.for_each_thread([&](const Warp& warp, unsigned lane) {
    const unsigned thread = warp.thread(lane);
    const Address from = block.read(op.source(1), warp, lane);
    const auto length = static_cast<u32>(block.read(op.source(2), warp, lane));
    std::array<std::byte, 16> bytes{};
    if (length >= size || from % size != 0) {
      if (length > 0) std::memcpy(bytes.data(), source.at(thread, from), size);
    } else if (length > 0) {
      const Access part{.size = length, .space = Space::global, .is_unaligned = true};
      std::memcpy(bytes.data(), block.memory.locate(op, part, thread, from), length);
    }
    std::memcpy(target.at(thread, block.read(op.source(0), warp, lane), bytes.data()), bytes.data(),
                size);
  });
  return &op + 1;
}

void decode_copy(Decoder& decoder) {
  Code& code = decoder.code;
  const auto address = [&](std::size_t n, Space space) {
    const Pointer pointer = decoder.pointer(decoder.operand(n), space);
    return add_constant(code, pointer.base, pointer.offset);
  };
  const auto size = static_cast<u32>(decoder.operand(2).value);
  Value length = code.constant(size);
  if (decoder.operand_count() > (decoder.has(Modifier::l2_cache_hint) ? 4U : 3U)) {
    const Operand& fourth = decoder.operand(3);
    const bool is_predicate = fourth.kind == Operand::Kind::reg &&
                              decoder.function.registers[fourth.index].type == Type::pred;
    length = is_predicate ? select(code, decoder.read(3, Type::pred), code.constant(0), length)
                          : decoder.read(3, Type::u32);
  }
  code.perform(copy_to_shared, {}, {address(0, Space::shared), address(1, Space::global), length},
               Options::of(size));
}

}  // namespace
}  // namespace mbarrier

bool decode_mbarrier(Decoder& decoder) {
  using namespace mbarrier;
  using enum Access::Kind;
  switch (decoder.opcode()) {
    case Opcode::mbarrier_init:
      visit(decoder, run<initialize>, 0, write, decoder.read(1, Type::u32));
      break;
    case Opcode::mbarrier_inval:
      visit(decoder, run<invalidate>, 0, write, decoder.constant(0));
      break;
    case Opcode::mbarrier_arrive:
    case Opcode::mbarrier_arrive_drop: {
      if (decoder.has(Modifier::expect_tx) || decoder.has(Modifier::shared_cluster))
        throw Unsupported{};
      const Value count =
          decoder.operand_count() > 2 ? decoder.read(2, Type::u32) : decoder.constant(1);
      const bool drops = decoder.opcode() == Opcode::mbarrier_arrive_drop;
      decoder.write(
          0, visit(decoder, drops ? run<arrive<true>> : run<arrive<false>>, 1, update, count));
      break;
    }
    case Opcode::mbarrier_test_wait:
    case Opcode::mbarrier_try_wait:
      decoder.write(
          0, visit(decoder, decoder.has(Modifier::parity) ? run<test_parity> : run<test_token>, 1,
                   read, decoder.read(2, Type::b64)));
      break;
    case Opcode::mbarrier_pending_count:
      decoder.write(0, extract_field(decoder.code, decoder.read(1, Type::b32), 0, count_bits));
      break;
    // Without `.noinc`, the arrival cancels its own increment of the pending count.
    case Opcode::cp_async_mbarrier_arrive:
      visit(decoder, run<arrive<false>>, 0, update,
            decoder.constant(decoder.has(Modifier::noinc) ? 1 : 0));
      break;
    case Opcode::cp_async: decode_copy(decoder); break;
    case Opcode::cp_async_commit_group:
    case Opcode::cp_async_wait_group:
    case Opcode::cp_async_wait_all: break;
    default: return false;
  }
  return true;
}

}  // namespace cukiln::cpu
