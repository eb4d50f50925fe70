#pragma once

#include <map>
#include <optional>

#include "cpu/decode/code.hpp"

namespace cukiln::cpu {

class Decoder;

/// The address of an array's element: `base + (index << shift)`.
struct Subscript {
  Value base;   ///< The same in all the threads of a block. None until it has been added.
  Value index;  ///< A word.
  u8 shift = 0;
  bool is_signed = false;
};

/// Tracks which registers hold base + index addresses, since the last label. Compilers spell
/// `array[i]` as three instructions on 64 bits; a load or a store does better with `i` itself.
class AddressFacts {
 public:
  void clear();
  /// The register, whose value is `value`, is being written.
  void forget(ptx::Index reg, Value value);

  /// What the current instruction, not yet decoded, will leave in its first operand.
  std::optional<Subscript> predict(Decoder& decoder) const;
  void learn(ptx::Index reg, const Subscript& subscript);

  /// Null unless `operand` is a register that holds a whole subscript.
  const Subscript* element_in(const ptx::Operand& operand) const;
  /// The register at the other width, to be set by whoever first needs it.
  Value& resized(ptx::Index reg) { return resized_[reg]; }

 private:
  const Subscript* find(const ptx::Operand& operand) const;
  std::optional<Subscript> predict_sum(Decoder& decoder) const;

  std::map<ptx::Index, Subscript> subscripts_;
  std::multimap<u32, ptx::Index> users_;  // By an index's value: the registers made from it.
  std::map<ptx::Index, Value> resized_;
};

}  // namespace cukiln::cpu
