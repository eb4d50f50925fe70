#pragma once

#include <map>
#include <optional>

#include "cpu/decode/code.hpp"

namespace cukiln::cpu {

class Decoder;

/// The address of an array's element: `base + (index << shift)`.
struct Subscript {
  Value base;   ///< Uniform across the block. Empty until the base has been added.
  Value index;  ///< 32 bits wide.
  u8 shift = 0;
  bool is_signed = false;
};

/// Tracks which registers hold base + index addresses since the last label. Compilers emit three
/// 64-bit instructions for `array[i]`; loads and stores are faster given the 32-bit `i` itself.
class AddressFacts {
 public:
  void clear();
  /// Invalidates the facts that depend on `reg`, whose value is `value`, before it is written.
  void forget(ptx::Index reg, Value value);

  /// The subscript that the current, not yet decoded, instruction writes to its destination.
  std::optional<Subscript> predict(Decoder& decoder) const;
  void learn(ptx::Index reg, const Subscript& subscript);

  /// Null unless `operand` is a register that holds a subscript with its base.
  const Subscript* element_in(const ptx::Operand& operand) const;
  /// Caches `reg` converted to the other width. The first user fills it in.
  Value& resized(ptx::Index reg) { return resized_[reg]; }

 private:
  const Subscript* find(const ptx::Operand& operand) const;
  std::optional<Subscript> predict_sum(Decoder& decoder) const;

  std::map<ptx::Index, Subscript> subscripts_;
  std::multimap<u32, ptx::Index> users_;  // The registers derived from each index value.
  std::map<ptx::Index, Value> resized_;
};

}  // namespace cukiln::cpu
