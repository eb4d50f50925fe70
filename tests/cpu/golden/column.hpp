#pragma once

// Operands and results, as arrays with one row for each thread.

#include <cstdint>
#include <string>

#include "ptx/type.hpp"
#include "support/hash.hpp"

namespace cukiln::golden {

using ptx::Type;

/// A row holds values of one type side by side. A packed type, such as `f16x2`, is two of its own.
struct Layout {
  Type type = Type::b32;
  std::size_t width = 4;  ///< Of a row, in bytes.

  /// Rows of 4 or 8 bytes, whichever hold a `type`.
  static Layout of(Type type);
  std::size_t value_bytes() const { return ptx::byte_size(type); }
};

/// How operands are chosen.
enum class Values {
  single,    ///< Edge cases of the type, then random values of every size.
  paired,    ///< Likewise; the first two operands meet in every pair of edge cases.
  random,    ///< Random bits.
  few,       ///< A handful, so that equal ones are common.
  small,     ///< Halves from -2 to 2, whose products sum exactly in any order and any format.
  unit,      ///< From -1 to 1, with every bit of the fraction in use.
  moderate,  ///< Edge cases, then mostly from 2^-6 to 2^7.
  sparsity,  ///< Metadata for `mma.sp`, with two places of four in each digit.
  sparsity_of_words,  ///< Likewise for tf32, whose values take two places each.
};

struct Column {
  Layout layout;
  std::string bytes;
  Hash hash;

  /// The first value of a row.
  std::uint64_t operator[](std::size_t row) const;
};

/// The same on every machine and in every run. `place` counts a trial's operands from 0.
const Column& operand_column(Layout layout, Values values, std::size_t place, std::size_t rows);

/// An IEEE-style binary format. `fraction_bits` is zero for a type that is no float.
struct Format {
  int exponent_bits = 0;
  int fraction_bits = 0;

  static Format of(Type type);
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  std::uint64_t sign() const { return std::uint64_t{1} << (exponent_bits + fraction_bits); }
  std::uint64_t infinity() const { return sign() - (std::uint64_t{1} << fraction_bits); }
  bool is_nan(std::uint64_t bits) const { return (bits & (sign() - 1)) > infinity(); }
  double value(std::uint64_t bits) const;
};

}  // namespace cukiln::golden
