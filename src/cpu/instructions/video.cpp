// Video instructions: arithmetic on the bytes and halves of words.

#include <algorithm>

#include "cpu/instructions/families.hpp"
#include "cpu/lanes/lanewise.hpp"

namespace cukiln::cpu {
namespace video {
namespace {

enum class Action : u8 { add, subtract, average, distance, min, max, shift_left, shift_right, set };

/// Which parts of the operands an instruction takes, and what it does with them.
struct Form {
  Action action = Action::add;
  Modifier mode = Modifier::none;       ///< A comparison, `clamp` or `wrap`.
  Modifier secondary = Modifier::none;  ///< `add`, `min` or `max`.
  u8 count = 1;                         ///< Of the values that are computed side by side.
  // For the result, then `a`, then `b`.
  std::array<u16, 3> digits{};
  std::array<u8, 3> bits{};
  u8 signs : 3 = 0;
  bool saturates : 1 = false;

  bool has_sign(unsigned operand) const { return (signs >> operand & 1) != 0; }
};

u64 low_mask(unsigned bits) { return (u64{1} << bits) - 1; }

s64 part_of(u64 whole, unsigned index, unsigned bits, bool has_sign) {
  const u64 top = whole << (64 - bits * (index + 1));
  return has_sign ? static_cast<s64>(top) >> (64 - bits) : static_cast<s64>(top >> (64 - bits));
}

s64 saturate(s64 value, unsigned bits, bool has_sign) {
  const auto highest = static_cast<s64>(low_mask(bits - has_sign));
  return std::clamp(value, has_sign ? -highest - 1 : 0, highest);
}

u32 with_part(u32 word, s64 value, unsigned index, unsigned bits) {
  const u64 mask = low_mask(bits) << (index * bits);
  return static_cast<u32>((word & ~mask) | (static_cast<u64>(value) << (index * bits) & mask));
}

bool is_related(Modifier relation, s64 x, s64 y) {
  switch (relation) {
    case Modifier::eq: return x == y;
    case Modifier::ne: return x != y;
    case Modifier::lt: return x < y;
    case Modifier::le: return x <= y;
    case Modifier::gt: return x > y;
    default: return x >= y;
  }
}

s64 act(const Form& form, s64 x, s64 y) {
  const auto distance = [&] {
    return form.mode == Modifier::clamp ? std::min<s64>(y, 32) : y & 31;
  };
  switch (form.action) {
    case Action::add: return x + y;
    case Action::subtract: return x - y;
    case Action::average: return (x + y + (x + y >= 0)) >> 1;
    case Action::distance: return std::abs(x - y);
    case Action::min: return std::min(x, y);
    case Action::max: return std::max(x, y);
    case Action::shift_left: return part_of(static_cast<u64>(x) << distance(), 0, 34, true);
    case Action::shift_right: return x >> distance();
    default: return is_related(form.mode, x, y);
  }
}

s64 result_of(const Form& form, s64 x, s64 y) {
  const s64 value = act(form, x, y);
  return form.saturates ? saturate(value, form.bits[0], form.has_sign(0)) : value;
}

u32 one_value(Form form, u32 a, u32 b, u32 c) {
  const s64 value = result_of(form, part_of(a, form.digits[1], form.bits[1], form.has_sign(1)),
                              part_of(b, form.digits[2], form.bits[2], form.has_sign(2)));
  const s64 other = part_of(c, 0, 32, form.has_sign(0));
  switch (form.secondary) {
    case Modifier::add: return static_cast<u32>(value + other);
    case Modifier::min: return static_cast<u32>(std::min(value, other));
    case Modifier::max: return static_cast<u32>(std::max(value, other));
    default: return with_part(c, value, form.digits[0], form.bits[0]);
  }
}

/// The SIMD forms. `digits[0]` is the write mask, and each source may select from `a` and `b`.
u32 several_values(Form form, u32 a, u32 b, u32 c) {
  const unsigned bits = form.bits[0];
  for (const unsigned i : Lanes(form.digits[0])) {
    const auto take = [&](unsigned n) {
      const unsigned index = form.digits[n] >> (4 * i) & (2U * form.count - 1);
      return part_of(u64{b} << 32 | a, index, bits, form.has_sign(n));
    };
    const s64 value = result_of(form, take(1), take(2));
    c = form.secondary == Modifier::add ? c + static_cast<u32>(value)
                                        : with_part(c, value, i, bits);
  }
  return c;
}

struct Product {
  Form form;
  bool negates_product : 1;
  bool negates_addend : 1;
  bool adds_one : 1;
  u8 shift : 4;
};

u32 multiply_and_add(Product product, u32 a, u32 b, u32 c) {
  __extension__ using s128 = __int128;
  const Form& form = product.form;
  const bool is_product_signed = form.has_sign(1) || form.has_sign(2) || product.negates_product;
  const s128 left = s128{part_of(a, form.digits[1], form.bits[1], form.has_sign(1))} *
                    part_of(b, form.digits[2], form.bits[2], form.has_sign(2));
  const bool has_sign = is_product_signed || product.negates_addend;
  const s64 right = part_of(product.negates_addend ? ~c : c, 0, 32, has_sign);
  const s128 sum = (product.negates_product ? -left : left) + right +
                   (product.adds_one || product.negates_addend);
  const s128 scaled = sum >> product.shift;
  if (!form.saturates) return static_cast<u32>(scaled);
  const auto bounded = static_cast<s64>(std::clamp<s128>(scaled, -(s64{1} << 40), s64{1} << 40));
  return static_cast<u32>(saturate(bounded, 32, has_sign));
}

struct Meaning {
  Opcode opcode;
  Action action;
  u8 count;
};

// clang-format off
constexpr std::array meanings = [] {
  using enum Opcode;
  return std::to_array<Meaning>({
      {vadd, Action::add, 1},          {vadd2, Action::add, 2},          {vadd4, Action::add, 4},
      {vsub, Action::subtract, 1},     {vsub2, Action::subtract, 2},     {vsub4, Action::subtract, 4},
      {vabsdiff, Action::distance, 1}, {vabsdiff2, Action::distance, 2}, {vabsdiff4, Action::distance, 4},
      {vmin, Action::min, 1},          {vmin2, Action::min, 2},          {vmin4, Action::min, 4},
      {vmax, Action::max, 1},          {vmax2, Action::max, 2},          {vmax4, Action::max, 4},
      {vset, Action::set, 1},          {vset2, Action::set, 2},          {vset4, Action::set, 4},
      {vmad, Action::add, 1},          {vavrg2, Action::average, 2},     {vavrg4, Action::average, 4},
      {vshl, Action::shift_left, 1},   {vshr, Action::shift_right, 1}});
}();
// clang-format on

void read_selectors(const Decoder& decoder, Form& form) {
  const std::array<u16, 3> defaults = form.count == 1   ? std::array<u16, 3>{}
                                      : form.count == 2 ? std::array<u16, 3>{0x3, 0x10, 0x32}
                                                        : std::array<u16, 3>{0xF, 0x3210, 0x7654};
  for (unsigned n = 0; n < 3; ++n) {
    const ptx::Selector selector = decoder.operand(n).selector;
    form.bits[n] = selector.bits != 0 ? selector.bits : 32 / form.count;
    form.digits[n] = selector.bits != 0 ? selector.digits : defaults[n];
  }
  const ptx::Selector mask = decoder.operand(0).selector;
  if (form.count == 1 || mask.bits == 0) return;
  form.digits[0] = 0;
  for (unsigned place = 0; place < mask.count; ++place) form.digits[0] |= 1 << mask.digit(place);
}

Form form_of(const Decoder& decoder, const Meaning& meaning) {
  const ptx::Instruction& instruction = decoder.instruction();
  const bool is_test = meaning.action == Action::set;
  Form form{
      meaning.action,
      is_test ? instruction.comparison() : instruction.which({Modifier::clamp, Modifier::wrap}),
      instruction.which({Modifier::add, Modifier::min, Modifier::max}), meaning.count};
  form.saturates = decoder.has(Modifier::sat);
  // `vset` has no destination type, and uses the type of `a`.
  for (unsigned n = 0; n < 3; ++n) {
    form.signs |= is_signed(decoder.type(is_test && n > 0 ? n - 1 : n)) << n;
  }
  read_selectors(decoder, form);
  return form;
}

Operation operation_for(const Decoder& decoder, const Form& form) {
  if (form.count > 1) return scalar<several_values>(form);
  if (decoder.opcode() != Opcode::vmad) return scalar<one_value>(form);
  const u8 shift = decoder.has(Modifier::shr7) ? 7 : decoder.has(Modifier::shr15) ? 15 : 0;
  return scalar<multiply_and_add>(
      Product{form, decoder.operand(1).is_negated != decoder.operand(2).is_negated,
              decoder.operand(3).is_negated, decoder.has(Modifier::po), shift});
}

}  // namespace
}  // namespace video

bool decode_video(Decoder& decoder) {
  const auto meaning =
      std::ranges::find(video::meanings, decoder.opcode(), &video::Meaning::opcode);
  if (meaning == video::meanings.end()) return false;
  const Value third =
      decoder.operand_count() > 3 ? decoder.read(3, Type::b32) : decoder.constant(0);
  decoder.write(0,
                decoder.compute(video::operation_for(decoder, video::form_of(decoder, *meaning)),
                                {decoder.read(1, Type::b32), decoder.read(2, Type::b32), third}));
  return true;
}

}  // namespace cukiln::cpu
