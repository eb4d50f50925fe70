#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "ptx/instruction.hpp"

namespace cukiln::ptx {

/// Truncates `bits` to the width of `type`, then sign- or zero-extends to 64 bits.
std::uint64_t extended(std::uint64_t bits, Type type);

/// Evaluates a simple integer or predicate instruction, and extends the result to 64 bits. Returns
/// nullopt for other instructions, and where PTX leaves the result unspecified.
std::optional<std::uint64_t> evaluate(const Instruction& instruction,
                                      std::span<const std::uint64_t> sources);

}  // namespace cukiln::ptx
