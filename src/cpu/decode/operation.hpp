#pragma once

#include "cpu/execute/op.hpp"
#include "ptx/instruction.hpp"

namespace cukiln::cpu {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

constexpr Width width_of(ptx::Type type) {
  if (type == ptx::Type::pred) return Width::predicate;
  return ptx::bit_size(type) > 32 ? Width::doubleword : Width::word;
}

/// A pure function, applied to each lane independently.
struct Operation {
  Handler run = nullptr;
  Width result = Width::word;
  ptx::KeywordList<ptx::Type, 4> sources;
  Options options;
};

/// A virtual register, before row allocation.
struct Value {
  u32 index = ~u32{0};

  explicit operator bool() const { return index != ~u32{0}; }
  bool operator==(const Value&) const = default;
};

}  // namespace cukiln::cpu
