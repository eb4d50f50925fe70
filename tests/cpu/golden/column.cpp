#include "cpu/golden/column.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <random>
#include <tuple>

namespace cukiln::golden {
namespace {

using Bits = std::uint64_t;

constexpr std::size_t edge_count = 32;
constexpr std::size_t full_rows = 2 * edge_count * edge_count;

constexpr Bits low_bits(int count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

/// 2^`exponent` times 1.`fraction`, held within the finite numbers.
Bits compose(Format format, int exponent, Bits fraction = 0) {
  const int biased = std::min(exponent + format.bias(), (1 << format.exponent_bits) - 2);
  if (biased > 0) return Bits(biased) << format.fraction_bits | fraction;
  return (Bits{1} << format.fraction_bits | fraction) >> std::min(1 - biased, 63);
}

Bits float_edge(Format format, std::size_t number) {
  const int digits = format.fraction_bits;
  const Bits top = Bits{1} << (digits - 1);
  const Bits one = compose(format, 0);
  const std::array<Bits, edge_count / 2> magnitudes{0,
                                                    1,
                                                    low_bits(digits),
                                                    low_bits(digits) + 1,
                                                    compose(format, -digits - 1),
                                                    compose(format, -1),
                                                    one - 1,
                                                    one,
                                                    one + 1,
                                                    one | top,
                                                    compose(format, 1, top / 2),
                                                    compose(format, 31),
                                                    format.infinity() - 1,
                                                    format.infinity(),
                                                    format.infinity() + 1,
                                                    format.infinity() | top | 2};
  return magnitudes[number / 2] | (number % 2 == 1 ? format.sign() : 0);
}

Bits integer_edge(int bits, std::size_t number) {
  const Bits top = Bits{1} << (bits - 1);
  const Bits middle = Bits{1} << (bits / 2);
  const std::array<Bits, edge_count> edges{0,
                                           1,
                                           2,
                                           3,
                                           7,
                                           8,
                                           15,
                                           16,
                                           31,
                                           32,
                                           33,
                                           63,
                                           64,
                                           127,
                                           128,
                                           255,
                                           256,
                                           0x7FFF,
                                           0x80'0000,
                                           middle - 1,
                                           middle,
                                           middle / 2,
                                           top - 1,
                                           top,
                                           top + 1,
                                           ~Bits{0},
                                           ~Bits{1},
                                           ~Bits{31},
                                           ~Bits{127},
                                           ~Bits{128},
                                           0x5555'5555'5555'5555,
                                           0x807F'FF01'807F'FF01};
  return edges[number];
}

/// Uses the generator's own output alone, since the standard leaves distributions to the library.
class Chooser {
 public:
  Chooser(Type type, Values values, std::size_t place)
      : bits_(static_cast<int>(bit_size(type))),
        format_(Format::of(type)),
        values_(values),
        random_(place * 1000 + bits_ + format_.fraction_bits) {}

  /// `place` is 0 or 1 for the operands that meet in pairs.
  Bits choose(std::size_t row, std::size_t place) {
    // Scattered, so that any first rows have cases of every kind.
    const std::size_t turn = row * 1237 % full_rows;
    switch (values_) {
      case Values::single: return row < edge_count ? edge(row) : any();
      case Values::moderate:
        if (row < edge_count) return edge(place == 0 ? row : below(edge_count));
        return below(8) == 0 ? any() : with_exponent(between(-6, 6));
      case Values::paired:
        if (turn >= full_rows / 2) return any();
        return edge(place == 0   ? turn % edge_count
                    : place == 1 ? turn / edge_count
                                 : below(edge_count));
      case Values::few: return row % 128 < 32 ? edge(25) : edge(22 + below(4));
      case Values::small: return small();
      case Values::unit: return with_exponent(between(-4, -1));
      case Values::sparsity: return digits_from({0x4, 0x8, 0x9, 0xC, 0xD, 0xE});
      case Values::sparsity_of_words: return digits_from({0x4, 0xE});
      default: return random_();
    }
  }

 private:
  bool is_float() const { return format_.fraction_bits > 0; }
  Bits below(Bits limit) { return random_() % limit; }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  Bits any_sign() { return below(2) * format_.sign(); }

  Bits edge(std::size_t number) const {
    return is_float() ? float_edge(format_, number) : integer_edge(bits_, number);
  }

  /// Random, or ending in a run that puts it on or beside a tie when it is rounded shorter.
  Bits digits(int count) {
    const Bits value = random_() & low_bits(count);
    const int run = between(1, count);
    switch (below(6)) {
      case 0: return (value & ~low_bits(run)) | Bits{1} << (run - 1);
      case 1: return value & ~low_bits(run);
      case 2: return value | low_bits(run);
      case 3: return value | (low_bits(count) ^ low_bits(run - 1));
      default: return value;
    }
  }

  Bits any() {
    if (!is_float()) {
      const Bits kind = below(4);
      const Bits value = kind == 0 ? below(70) : digits(kind == 1 ? between(1, bits_) : bits_);
      return below(4) == 0 ? 0 - value : value;
    }
    // Near 1, and where the integers, the narrower formats and this one end.
    const int bias = format_.bias();
    const std::array<std::array<int, 2>, 10> ranges{{{-2, 2},
                                                     {-2, 2},
                                                     {-8, 9},
                                                     {-26, 17},
                                                     {0, 65},
                                                     {-150, -120},
                                                     {125, 129},
                                                     {-bias - format_.fraction_bits, 4 - bias},
                                                     {bias - 2, bias},
                                                     {-bias, bias}}};
    auto [low, high] = ranges[below(ranges.size())];
    if (high < -bias || low > bias) std::tie(low, high) = std::pair(-bias, bias);
    const int exponent = between(low, high);
    const Bits fraction = digits(format_.fraction_bits);
    return any_sign() | compose(format_, exponent, fraction);
  }

  Bits with_exponent(int exponent) {
    if (!is_float()) return between(-6, 12);
    const Bits fraction = random_() & low_bits(format_.fraction_bits);
    return any_sign() | compose(format_, exponent, fraction);
  }

  Bits small() {
    const Bits one = compose(format_, 0);
    const std::array<Bits, 5> magnitudes{0, compose(format_, -1), one,
                                         one | Bits{1} << (format_.fraction_bits - 1),
                                         compose(format_, 1)};
    const Bits magnitude = magnitudes[below(magnitudes.size())];
    return magnitude == 0 ? 0 : any_sign() | magnitude;
  }

  Bits digits_from(const std::vector<Bits>& choices) {
    Bits value = 0;
    for (int i = 0; i < 8; ++i) value = value << 4 | choices[below(choices.size())];
    return value;
  }

  int bits_;
  Format format_;
  Values values_;
  std::mt19937_64 random_;
};

Column make_column(Layout layout, Values values, std::size_t place, std::size_t rows) {
  Column column{layout, std::string(rows * layout.width, '\0')};
  Chooser chooser(layout.type, values, place);
  const std::size_t each = layout.value_bytes();
  for (std::size_t offset = 0; offset < column.bytes.size(); offset += each) {
    // The later values of a row take their turns at other rows.
    const std::size_t row = offset / layout.width + offset % layout.width / each * 371;
    const Bits value = chooser.choose(row % rows, place);
    std::memcpy(&column.bytes[offset], &value, each);
  }
  column.hash = hash_of(column.bytes);
  return column;
}

}  // namespace

Layout Layout::of(Type type) {
  if (type == Type::b128) return {Type::b64, 16};
  if (type == Type::tf32) return {Type::f32, 4};
  if (traits(type).packed == 2) {
    const std::string_view spelling = name(type);
    return {*ptx::find_type(spelling.substr(0, spelling.size() - 2)), 4};
  }
  if (bit_size(type) < 8) return {Type::b32, 4};
  return {type, std::max<std::size_t>(4, byte_size(type))};
}

std::uint64_t Column::operator[](std::size_t row) const {
  Bits value = 0;
  std::memcpy(&value, &bytes.at(row * layout.width), layout.value_bytes());
  return value;
}

const Column& operand_column(Layout layout, Values values, std::size_t place, std::size_t rows) {
  static std::map<std::tuple<Type, std::size_t, Values, std::size_t, std::size_t>, Column> made;
  Column& column = made[{layout.type, layout.width, values, place, rows}];
  if (column.bytes.empty()) column = make_column(layout, values, place, rows);
  return column;
}

Format Format::of(Type type) {
  switch (type) {
    case Type::e4m3: return {4, 3};
    case Type::e5m2: return {5, 2};
    case Type::f16: return {5, 10};
    case Type::bf16: return {8, 7};
    case Type::f32: return {8, 23};
    case Type::f64: return {11, 52};
    default: return {};
  }
}

double Format::value(std::uint64_t bits) const {
  const Bits magnitude = bits & (sign() - 1);
  const int exponent = static_cast<int>(magnitude >> fraction_bits);
  const Bits digits = (magnitude & low_bits(fraction_bits)) | Bits{exponent > 0} << fraction_bits;
  const double result = magnitude > infinity() ? NAN
                        : magnitude == infinity()
                            ? INFINITY
                            : std::ldexp(digits, std::max(exponent, 1) - bias() - fraction_bits);
  return (bits & sign()) != 0 ? -result : result;
}

}  // namespace cukiln::golden
