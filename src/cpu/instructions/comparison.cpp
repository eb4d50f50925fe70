// Comparisons, tests and selections.

#include "cpu/instructions/basics.hpp"
#include "cpu/instructions/families.hpp"
#include "cpu/instructions/floats.hpp"
#include "cpu/lanes/lanewise.hpp"
#include "cpu/numbers/formats.hpp"

namespace cukiln::cpu {
namespace comparison {
namespace {

template <class T, Modifier relation>
bool holds(T x, T y) {
  using enum Modifier;
  if constexpr (relation == eq) return x == y;
  if constexpr (relation == neu) return x != y;
  if constexpr (relation == lt) return x < y;
  if constexpr (relation == le) return x <= y;
  if constexpr (relation == ltu) return !(x >= y);
  if constexpr (relation == leu) return !(x > y);
  if constexpr (relation == ne) return (x < y) | (x > y);
  if constexpr (relation == equ) return !((x < y) | (x > y));
  if constexpr (relation == num) return !std::isunordered(x, y);
  if constexpr (relation == nan) return std::isunordered(x, y);
}

template <class T>
Operation integer_relation(Modifier relation) {
  using enum Modifier;
  using Bits = std::make_unsigned_t<T>;
  switch (relation) {
    case eq: return vectorized<holds<Bits, eq>>();
    case ne: return vectorized<holds<Bits, neu>>();
    case lt: return vectorized<holds<T, lt>>();
    case le: return vectorized<holds<T, le>>();
    case lo: return vectorized<holds<Bits, lt>>();
    default: return vectorized<holds<Bits, le>>();
  }
}

template <class T>
Operation float_relation(Modifier relation) {
  using enum Modifier;
  switch (relation) {
    case eq: return vectorized<holds<T, eq>>();
    case ne: return vectorized<holds<T, ne>>();
    case lt: return vectorized<holds<T, lt>>();
    case le: return vectorized<holds<T, le>>();
    case neu: return vectorized<holds<T, neu>>();
    case ltu: return vectorized<holds<T, ltu>>();
    case leu: return vectorized<holds<T, leu>>();
    case equ: return scalar<holds<T, equ>>();
    case num: return scalar<holds<T, num>>();
    default: return scalar<holds<T, nan>>();
  }
}

/// The relation that holds with the operands swapped, for those that have no op of their own.
Modifier mirrored(Modifier relation) {
  using enum Modifier;
  switch (relation) {
    case gt: return lt;
    case ge: return le;
    case hi: return lo;
    case hs: return ls;
    case gtu: return ltu;
    case geu: return leu;
    default: return none;
  }
}

struct Class {
  Modifier property;
};

template <class T>
bool is_in_class(Class test, T a) {
  switch (test.property) {
    case Modifier::finite: return std::isfinite(a);
    case Modifier::infinite: return std::isinf(a);
    case Modifier::number: return !std::isnan(a);
    case Modifier::notanumber: return std::isnan(a);
    case Modifier::normal: return std::isnormal(a) || a == 0;
    default: return std::fpclassify(a) == FP_SUBNORMAL;
  }
}

/// Compares one element of the second and third operands, which are of `type`.
Value compare_element(Decoder& decoder, Type type, unsigned element) {
  const auto prepare = [&](std::size_t n) {
    const Value value = decoder.read(n, type);
    if (!is_float(type)) return extend_to_word(decoder.code, value, type);
    return unpack_float(decoder.code, value, type, element, decoder.has(Modifier::ftz));
  };
  Type compared = is_float(type) ? working_type(type) : type;
  if (bit_size(compared) < 32) compared = Type::s32;
  const Value a = prepare(1);
  const Value b = prepare(2);
  return compare(decoder.code, decoder.instruction().comparison(), compared, a, b);
}

Value with_fourth_operand(Decoder& decoder, Value outcome) {
  const Modifier logic =
      decoder.instruction().which({Modifier::and_, Modifier::or_, Modifier::xor_});
  if (logic == Modifier::none) return outcome;
  return combine(decoder.code, logic, outcome, decoder.read(3, Type::pred));
}

void decode_setp(Decoder& decoder) {
  const Type type = decoder.type();
  const std::vector<Operand> destinations = decoder.elements(0);
  const Value outcome = compare_element(decoder, type, 0);
  const Value first = with_fourth_operand(decoder, outcome);
  if (destinations.size() == 2) {
    const Value second = traits(type).packed == 2 ? compare_element(decoder, type, 1)
                                                  : invert(decoder.code, outcome);
    decoder.write(destinations[1], with_fourth_operand(decoder, second));
  }
  decoder.write(destinations[0], first);
}

Value decode_set(Decoder& decoder) {
  const Type source = decoder.type(1);
  const u64 truth = is_float(decoder.type()) ? format_of(decoder.type()).encode(1.0) : ~u32{0};
  const auto element = [&](unsigned n) {
    const Value outcome = with_fourth_operand(decoder, compare_element(decoder, source, n));
    return select(decoder.code, outcome, decoder.constant(truth), decoder.constant(0));
  };
  const Value low = element(0);
  return traits(source).packed == 2 ? insert_field(decoder.code, low, element(1), 16, 16) : low;
}

Value decode_slct(Decoder& decoder) {
  const Type type = decoder.type(1);
  Value key = decoder.read(3, type);
  if (is_float(type)) key = unpack_float(decoder.code, key, type, 0, decoder.has(Modifier::ftz));
  const Value is_positive = compare(decoder.code, Modifier::ge, type, key, decoder.constant(0));
  return select(decoder.code, is_positive, decoder.read(1), decoder.read(2));
}

Operation class_test(const Decoder& decoder) {
  using enum Modifier;
  const Class test{
      decoder.instruction().which({finite, infinite, number, notanumber, normal, subnormal})};
  return for_type<float, double>(decoder.type(),
                                 [&]<class T> { return scalar<is_in_class<T>>(test); });
}

}  // namespace
}  // namespace comparison

Value compare(Code& code, Modifier relation, Type type, Value a, Value b) {
  if (const Modifier mirror = comparison::mirrored(relation); mirror != Modifier::none) {
    return compare(code, mirror, type, b, a);
  }
  const Operation operation = for_type<u32, s32, u64, s64, float, double>(type, [&]<class T> {
    if constexpr (std::is_integral_v<T>) {
      return comparison::integer_relation<T>(relation);
    } else {
      return comparison::float_relation<T>(relation);
    }
  });
  return code.compute(operation, {a, b});
}

bool decode_comparison(Decoder& decoder) {
  switch (decoder.opcode()) {
    case Opcode::setp: comparison::decode_setp(decoder); return true;
    case Opcode::set: decoder.write(0, comparison::decode_set(decoder)); return true;
    case Opcode::slct: decoder.write(0, comparison::decode_slct(decoder)); return true;
    case Opcode::testp: decoder.apply(comparison::class_test(decoder)); return true;
    case Opcode::selp:
      decoder.write(
          0, select(decoder.code, decoder.read(3, Type::pred), decoder.read(1), decoder.read(2)));
      return true;
    default: return false;
  }
}

}  // namespace cukiln::cpu
