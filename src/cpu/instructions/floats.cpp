#include "cpu/instructions/floats.hpp"

#include "cpu/instructions/basics.hpp"
#include "cpu/lanes/lanewise.hpp"
#include "cpu/numbers/formats.hpp"

namespace cukiln::cpu {
namespace {

u32 flushed_f16(u32 bits) { return (bits & 0x7C00) == 0 ? bits & 0x8000 : bits; }

/// Flushes results that are subnormal after rounding to the full 11-bit significand.
u32 to_flushed_f16(float value) {
  constexpr float least_normal = 0x1p-14F - 0x1p-26F;
  return to_f16(std::fabs(value) < least_normal ? std::copysign(0.0F, value) : value);
}

/// Negative numbers and zeros become +0, and NaN stays.
float rectified(float value) { return value <= 0 ? 0 : value; }

}  // namespace

Value unpack_float(Code& code, Value value, Type type, unsigned element, bool flush) {
  const Format format = format_of(type);
  if (element > 0) value = extract_field(code, value, 16, 16);
  if (format == f16_format) {
    if (flush) value = code.compute(vectorized<flushed_f16>(), {value});
    return code.compute(vectorized<from_f16>(), {value});
  }
  if (format == bf16_format) value = code.compute(vectorized<from_bf16>(), {value});
  return flush && type != Type::f64 ? code.compute(vectorized<flushed>(), {value}) : value;
}

Value pack_float(Code& code, Value value, Type type, bool flush) {
  const Format format = format_of(type);
  if (format == f16_format) {
    return code.compute(flush ? vectorized<to_flushed_f16>() : vectorized<to_f16>(), {value});
  }
  if (flush && type != Type::f64) value = code.compute(vectorized<flushed>(), {value});
  return format == bf16_format ? code.compute(vectorized<to_bf16>(), {value}) : value;
}

Value limit_range(Decoder& decoder, Value value) {
  if (decoder.has(Modifier::relu)) return decoder.compute(vectorized<rectified>(), {value});
  if (!decoder.has(Modifier::sat)) return value;
  const bool is_double = decoder.code.width(value) == Width::doubleword;
  return decoder.compute(is_double ? scalar<saturated<double>>() : vectorized<saturated<float>>(),
                         {value});
}

}  // namespace cukiln::cpu
