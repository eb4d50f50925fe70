#pragma once

// Maps PTX positions to the source lines that they were compiled from.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ptx/module.hpp"

namespace cukiln::ptx {

struct SourceLine {
  std::string file;
  int line = 0;

  /// `a.cu:3`
  std::string text() const;
};

/// The line of an instruction, then those of the calls that it was inlined through. None without
/// line information.
std::vector<SourceLine> source_lines(const Module& module, const Function& function,
                                     const Instruction& instruction);

/// The innermost of `lines` that is in the function's own file, rather than in a header.
std::span<const SourceLine>::iterator own_line(std::span<const SourceLine> lines);

/// The function whose definition covers a line of the PTX; null if none does.
const Function* function_at(const Module& module, int line);

/// The `own_line` of the instruction at PTX line `line`. Other lines of `function` map to the
/// preceding instruction, or to the first if none precedes.
std::optional<SourceLine> source_line_at(const Module& module, const Function& function, int line);

}  // namespace cukiln::ptx
