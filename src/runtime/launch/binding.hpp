#pragma once

#include <cukiln/arguments.hpp>
#include <cukiln/signature.hpp>

#include <atomic>
#include <cstdint>
#include <cstring>

namespace cukiln::runtime {

/// Checks `argument` against the kernel's parameter `index`, and gives the address of the bytes to
/// pass: the argument's own, or `scratch` after a conversion. Throws ArgumentError.
const void* bind_argument(const Signature& kernel, std::size_t index,
                          const detail::Argument& argument, std::uint64_t& scratch);

/// Caches the kind of argument that a parameter last accepted unconverted, so that the next
/// argument of that kind is checked with one comparison.
class AcceptedArgument {
 public:
  bool matches(const detail::Argument& argument) const {
    const std::uint64_t known = known_.load(std::memory_order_relaxed);
    if (known >> mask_bits != kind_of(argument) || argument.data == nullptr) return false;
    const std::uint64_t low_bits = known & ((1U << mask_bits) - 1);
    if (low_bits == 0) return true;
    std::uint64_t address = 0;
    std::memcpy(&address, argument.data, sizeof address);
    return (address & low_bits) == 0;
  }

  /// Call after `bind_argument` has accepted `argument` for `parameter` unconverted.
  void set(const detail::Argument& argument, const Parameter& parameter) {
    const std::uint64_t low_bits = parameter.element.alignment - (parameter.element.alignment != 0);
    if (low_bits >> mask_bits != 0 || kind_of(argument) == unusual) return;
    known_.store(kind_of(argument) << mask_bits | low_bits, std::memory_order_relaxed);
  }

 private:
  static constexpr unsigned mask_bits = 8;
  static constexpr std::uint64_t unusual = UINT64_MAX;

  /// Packs everything that binding inspects, except the value, into one word. Never 0.
  static std::uint64_t kind_of(const detail::Argument& argument) {
    const Type& type = argument.type;
    if ((type.size | type.alignment) >> 16 != 0) return unusual;
    const auto bits = [](auto field) { return static_cast<std::uint64_t>(field); };
    return type.size << 40 | type.alignment << 24 | bits(type.components) << 16 |
           bits(type.kind) << 8 | bits(argument.form) << 3 | bits(argument.is_const) << 2 |
           bits(argument.name.empty()) << 1 | 1;
  }

  std::atomic<std::uint64_t> known_ = 0;
};

/// Throws ArgumentError unless the kernel has `count` parameters.
void check_argument_count(const Signature& kernel, std::size_t count);

}  // namespace cukiln::runtime
