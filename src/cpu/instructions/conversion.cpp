// cvt. Common conversions have vectorised ops; the rest share a few generic scalar ones.

#include <algorithm>

#include "cpu/instructions/basics.hpp"
#include "cpu/instructions/families.hpp"
#include "cpu/instructions/floats.hpp"
#include "cpu/lanes/lanewise.hpp"
#include "cpu/numbers/formats.hpp"

namespace cukiln::cpu {
namespace conversion {
namespace {

/// The values of an integer type.
struct Range {
  u8 bits;
  bool is_signed;

  static Range of(Type type) { return {static_cast<u8>(bit_size(type)), ptx::is_signed(type)}; }
  u64 highest() const { return ~u64{0} >> (64 - bits + is_signed); }
  s64 lowest() const { return is_signed ? -static_cast<s64>(highest()) - 1 : 0; }
};

struct Clamp {
  Range range;
  bool is_source_signed;
};

u64 clamp_integer(Clamp clamp, u64 value) {
  if (!clamp.is_source_signed || static_cast<s64>(value) >= 0) {
    return std::min(value, clamp.range.highest());
  }
  return static_cast<u64>(std::max(static_cast<s64>(value), clamp.range.lowest()));
}

struct Encoding {
  Format format;
  Rounding rounding = Rounding::nearest_even;
  Overflow overflow = Overflow::as_rounded;
};

template <class T>
u64 encode_integer(Encoding to, T value) {
  const bool is_negative = value < T{0};
  const auto bits = static_cast<u64>(value);
  return to.format.encode_integer(is_negative, is_negative ? 0 - bits : bits, to.rounding);
}

u32 encode_float(Encoding to, float value) {
  return to.format.encode(value, to.rounding, to.overflow);
}

/// From double precision, a NaN keeps its sign and the top of its payload.
u32 encode_double(Encoding to, double value) {
  if (!std::isnan(value)) return static_cast<u32>(to.format.encode(value, to.rounding));
  const Format format = to.format;
  const u64 payload = std::bit_cast<u64>(value) % f64_format.smallest_normal() >>
                      (f64_format.fraction_bits - format.fraction_bits);
  return static_cast<u32>((std::signbit(value) ? format.sign() : 0) | format.infinity() |
                          format.smallest_normal() / 2 | payload);
}

/// `cvt.rna.tf32` works on the bit pattern, so a NaN just loses its low bits.
template <Overflow overflow>
u32 round_away_to_tf32(u32 bits) {
  constexpr u32 unit = 1 << 13;
  const auto is_finite = [](u32 word) { return (word & 0x7F800000) != 0x7F800000; };
  const u32 rounded = (is_finite(bits) ? bits + unit / 2 : bits) & ~(unit - 1);
  return overflow == Overflow::saturate && !is_finite(rounded) ? rounded - unit : rounded;
}

float with_canonical_nan(float value) { return canonical(value); }

float decode_narrow(Format from, u32 bits) {
  return canonical(static_cast<float>(from.decode(bits)));
}

template <class To, class From>
To cast(From value) {
  return static_cast<To>(value);
}

struct Truncation {
  Range range;
  bool nan_is_sign_bit;
};

u64 truncate(Truncation to, double value) {
  if (std::isnan(value)) {
    const u64 sign_bit = u64{1} << (to.range.bits - 1);
    return !to.nan_is_sign_bit ? 0 : to.range.is_signed ? 0 - sign_bit : sign_bit;
  }
  if (value >= static_cast<double>(to.range.highest())) return to.range.highest();
  if (value >= 0) return static_cast<u64>(value);
  return static_cast<u64>(
      static_cast<s64>(std::max(value, static_cast<double>(to.range.lowest()))));
}

s32 truncate_to_s32(float value) {
  const float not_too_low = value > -0x1p31F ? value : -0x1p31F;
  const s32 in_range = static_cast<s32>(value < 0x1p31F ? not_too_low : 0);
  return value >= 0x1p31F ? std::numeric_limits<s32>::max() : in_range;
}

template <class T, Rounding rounding>
T integral(T value) {
  // Quiet a NaN first: on hosts without a rounding instruction, the compiler's inline expansion of
  // these functions leaves it signalling.
  value = std::isnan(value) ? value + value : value;
  if constexpr (rounding == Rounding::zero) return canonical(std::trunc(value));
  if constexpr (rounding == Rounding::down) return canonical(std::floor(value));
  if constexpr (rounding == Rounding::up) return canonical(std::ceil(value));
  return canonical(std::nearbyint(value));
}

Value round_to_integral(Code& code, Value value, Type type, Rounding rounding) {
  const Operation operation = for_type<float, double>(working_type(type), [&]<class T> {
    switch (rounding) {
      case Rounding::zero: return vectorized<integral<T, Rounding::zero>>();
      case Rounding::down: return vectorized<integral<T, Rounding::down>>();
      case Rounding::up: return vectorized<integral<T, Rounding::up>>();
      default: return vectorized<integral<T, Rounding::nearest_even>>();
    }
  });
  return code.compute(operation, {value});
}

Value to_doubleword(Code& code, Value value, Type type) {
  return resize(code, extend_to_word(code, value, type), Width::doubleword, is_signed(type));
}

Value saturate_integer(Code& code, Value value, Type to, Type from) {
  const Value clamped = code.compute(scalar<clamp_integer>(Clamp{Range::of(to), is_signed(from)}),
                                     {to_doubleword(code, value, from)});
  return resize(code, clamped, width_of(to));
}

Value integer_to_integer(Decoder& decoder, Type to, Type from) {
  Code& code = decoder.code;
  Value value = decoder.read(1, from);
  if (decoder.has(Modifier::sat)) return saturate_integer(code, value, to, from);
  if (bit_size(from) < bit_size(to)) value = extend_to_word(code, value, from);
  return extend_to_word(code, resize(code, value, width_of(to), is_signed(from)), to);
}

Value integer_to_float(Decoder& decoder, Type to, Type from) {
  Code& code = decoder.code;
  const Rounding rounding = rounding_of(decoder.instruction());
  const Value value = decoder.read(1, from);
  if (bit_size(from) <= 32 &&
      (to == Type::f64 || (to == Type::f32 && rounding == Rounding::nearest_even))) {
    const Operation operation = for_type<float, double>(to, [&]<class T> {
      return from == Type::u32 ? vectorized<cast<T, u32>>() : vectorized<cast<T, s32>>();
    });
    return limit_range(decoder, code.compute(operation, {extend_to_word(code, value, from)}));
  }
  const Encoding encoding{format_of(to), rounding};
  const Value encoded = code.compute(is_signed(from) ? scalar<encode_integer<s64>>(encoding)
                                                     : scalar<encode_integer<u64>>(encoding),
                                     {to_doubleword(code, value, from)});
  const Value result = resize(code, encoded, width_of(to));
  if (!decoder.has(Modifier::sat)) return result;
  return pack_float(code, limit_range(decoder, unpack_float(code, result, to, 0, false)), to,
                    false);
}

/// Reads one source element in its working type. `.ftz` applies only to f32, and GPUs ignore it
/// when converting to f16.
Value read_float(Decoder& decoder, std::size_t n, Type from, unsigned element) {
  Code& code = decoder.code;
  const Value value = decoder.read(n, from);
  const Format format = format_of(from);
  if (format.bits() == 8) {
    return code.compute(scalar<decode_narrow>(format),
                        {extract_field(code, value, 8 * element, 8)});
  }
  const bool flush = decoder.has(Modifier::ftz) && from == Type::f32 && decoder.type() != Type::f16;
  return unpack_float(code, value, from, element, flush);
}

Value float_to_integer(Decoder& decoder, Type to, Type from) {
  Code& code = decoder.code;
  const Rounding rounding = rounding_of(decoder.instruction());
  Value value = read_float(decoder, 1, from, 0);
  if (rounding != Rounding::zero) value = round_to_integral(code, value, from, rounding);
  if (from != Type::f64) {
    if (to == Type::s32) return code.compute(vectorized<truncate_to_s32>(), {value});
    value = code.compute(vectorized<cast<double, float>>(), {value});
  }
  const Truncation truncation{Range::of(to), from == Type::f64 || bit_size(to) == 64};
  return resize(code, code.compute(scalar<truncate>(truncation), {value}), width_of(to));
}

/// Converts a value in the working type of `from` to one element of `to`.
Value round_to_format(Decoder& decoder, Value value, Type to, Type from) {
  Code& code = decoder.code;
  const Encoding encoding{
      format_of(to), rounding_of(decoder.instruction()),
      decoder.has(Modifier::satfinite) ? Overflow::saturate : Overflow::as_rounded};
  const bool flush = decoder.has(Modifier::ftz) && to == Type::f32;
  const bool is_plain =
      encoding.rounding == Rounding::nearest_even && encoding.overflow == Overflow::as_rounded;
  if (to == Type::f64) {
    return from == to ? value : code.compute(vectorized<cast<double, float>>(), {value});
  }
  if (from == Type::f64) {
    value = code.compute(is_plain && to == Type::f32 ? vectorized<cast<float, double>>()
                                                     : scalar<encode_double>(encoding),
                         {value});
    return flush ? pack_float(code, value, to, true) : value;
  }
  if (to == Type::f32 || (is_plain && encoding.format.bits() == 16)) {
    return pack_float(code, value, to, flush);
  }
  if (encoding.rounding == Rounding::nearest_away) {
    return code.compute(encoding.overflow == Overflow::saturate
                            ? vectorized<round_away_to_tf32<Overflow::saturate>>()
                            : vectorized<round_away_to_tf32<Overflow::as_rounded>>(),
                        {value});
  }
  value = code.compute(scalar<encode_float>(encoding), {value});
  return to == Type::tf32 ? insert_field(code, code.constant(0), value, 13, 19) : value;
}

Value float_to_float(Decoder& decoder, Type to, Type from) {
  const bool is_to_integral =
      decoder.instruction().which({Modifier::rni, Modifier::rzi, Modifier::rmi, Modifier::rpi}) !=
      Modifier::none;
  const bool loses_payload =
      (from == Type::f16 && to == Type::f32) || (from != Type::f64 && decoder.has(Modifier::ftz));
  const auto convert = [&](std::size_t operand, unsigned element) {
    Value value = read_float(decoder, operand, from, element);
    if (loses_payload) value = decoder.compute(vectorized<with_canonical_nan>(), {value});
    if (is_to_integral) {
      value = round_to_integral(decoder.code, value, from, rounding_of(decoder.instruction()));
    }
    return round_to_format(decoder, limit_range(decoder, value), to, from);
  };
  if (traits(to).packed == 1) return convert(1, 0);
  // Of two sources, the first goes to the upper half.
  const bool has_two_sources = decoder.operand_count() == 3;
  const Value low = convert(has_two_sources ? 2 : 1, 0);
  const Value high = convert(1, has_two_sources ? 0 : 1);
  const unsigned bits = bit_size(to) / 2;
  return insert_field(decoder.code, extract_field(decoder.code, low, 0, bits), high, bits, bits);
}

Value pack_integers(Decoder& decoder) {
  Code& code = decoder.code;
  const Type to = decoder.type(0);
  const unsigned bits = bit_size(to);
  const auto saturated = [&](std::size_t n) {
    return saturate_integer(code, decoder.read(n, Type::s32), to, Type::s32);
  };
  const Value pair = insert_field(code, saturated(2), saturated(1), bits, bits);
  if (bits == 16) return pair;
  return insert_field(code, pair, decoder.read(3, Type::b32), 2 * bits, 32 - 2 * bits);
}

Value convert(Decoder& decoder, Type to, Type from) {
  if (is_float(from)) return (is_float(to) ? float_to_float : float_to_integer)(decoder, to, from);
  return (is_float(to) ? integer_to_float : integer_to_integer)(decoder, to, from);
}

}  // namespace
}  // namespace conversion

bool decode_conversion(Decoder& decoder) {
  const Type to = decoder.type(0);
  switch (decoder.opcode()) {
    case Opcode::cvt:
      decoder.write(0, conversion::convert(decoder, to, decoder.type(1)), to);
      return true;
    case Opcode::cvt_pack: decoder.write(0, conversion::pack_integers(decoder)); return true;
    default: return false;
  }
}

}  // namespace cukiln::cpu
